"""Listing, making, changing and erasing rooms."""

from typing import Annotated

from msgspec import Meta, Struct

from zadan.commands.wording import excerpt
from zadan.engine import acting, seeing
from zadan.features import branches, library, memory, presence, sharing
from zadan.store import rooms
from zadan.store.database import Sql
from zadan.values.cast import MAX_NAME_LENGTH, OWNER, Cast, checked_name, fold
from zadan.values.errors import NotFound
from zadan.values.room import RoomInfo
from zadan.web.api.cast_form import CastForm, applied
from zadan.web.api.message_views import MessageView, view_of
from zadan.web.api.model_names import chosen_model
from zadan.web.api.room_views import RoomRow, RoomView, face_of, room_view
from zadan.web.errors import Refused
from zadan.web.registry import OpenRoom
from zadan.web.visit import Visit

Limit = Annotated[int, Meta(ge=1, le=1000)]

FACES_IN_A_ROW = 3
PREVIEW_CHARACTERS = 300


class NewRoom(Struct, forbid_unknown_fields=True):
    name: str = ""
    cast: str | CastForm = ""  # The name of a cast on offer, or a whole cast.
    model: str = ""


class RoomChange(Struct, forbid_unknown_fields=True):
    model: str = ""
    memory: str = ""


class Fork(Struct, forbid_unknown_fields=True):
    name: str = ""
    at: int | None = None


class Found(Struct):
    room: str
    message: MessageView
    excerpt: str


async def list_rooms(visit: Visit, q: str = "", limit: Limit = 100) -> list[RoomRow]:
    """List rooms, the last used first. With q, only those that have it in their own or a character's name."""

    def read(sql: Sql) -> list[RoomRow]:
        every = rooms.within_reach(sql, visit.person).items()
        wanted = [
            (room, info) for room, info in every if fold(q) in fold("\n".join([info.name, *info.characters]))
        ]
        return [_row(sql, room, info) for room, info in wanted[:limit]]

    return await visit.site.database.read(acting.carried(read))


async def search(visit: Visit, q: Annotated[str, Meta(max_length=500)], limit: Limit = 50) -> list[Found]:
    """Find the newest messages that hold every word of q, in all rooms."""
    found, word = await library.search(visit.site.database, q, limit), next(iter(q.split()), "")
    return [Found(room, view_of(room, line), excerpt(line.text, word)) for room, line in found]


async def create_room(visit: Visit, body: NewRoom) -> RoomView:
    """Make a room. Without a name, it is named after its cast."""
    cast = await (
        _offered(visit, body.cast) if isinstance(body.cast, str) else applied(visit, body.cast, None)
    )
    if body.name.strip() and await visit.has_room(body.name):
        raise Refused(409, f"There is already a room called {body.name!r}. Choose another name.")
    model = await chosen_model(visit, body.model) if body.model else None
    name = checked_name(body.name) if body.name.strip() else await visit.free_name(name_for(cast))
    await visit.create_room(name, cast, model)
    async with visit.room(name) as room:
        return room_view(room)


async def get_room(room: OpenRoom) -> RoomView:
    """Describe a room and who is in it."""
    return room_view(room)


async def change_room(visit: Visit, room: OpenRoom, body: RoomChange) -> RoomView:
    """Change a room's model or memory mode."""
    if body.model:
        await presence.use_model(room.room, await chosen_model(visit, body.model, room.state.setup.model))
    if body.memory:
        await memory.use_memory(room.room, body.memory)
    return room_view(room)


async def remove_room(visit: Visit, room: OpenRoom) -> None:
    """Erase a room for good. A guest only leaves it."""
    if room.seat != OWNER:
        await sharing.remove_guest(room.room, acting.person_in(room.state.snapshot).name)
        return
    await room.rounds.close(0)
    await library.remove_room(visit.site.database, room.room.name)
    await room.feed.refresh()


async def fork_room(visit: Visit, room: OpenRoom, body: Fork) -> RoomView:
    """Copy the branch, or its start up to the message `at`, into a new room."""
    async with visit.room(await branches.fork(room.room, body.name, body.at)) as copy:
        return room_view(copy)


def name_for(cast: Cast) -> str:
    title = cast.title or ", ".join(character.name for character in cast.characters)
    return " ".join(title.split())[:MAX_NAME_LENGTH]


async def _offered(visit: Visit, name: str) -> Cast:
    casts = visit.site.gallery.names
    if name and name not in casts:
        raise NotFound(f"There is no cast called {name[:80]!r}. Choose from {', '.join(casts)}.")
    return await visit.site.gallery.cast(name or casts[0])


def _row(sql: Sql, number: int, info: RoomInfo) -> RoomRow:
    room = rooms.load(sql, number)
    last = [
        f"{line.author}: " * (line.author_id != acting.seat(room)) + line.text[:PREVIEW_CHARACTERS]
        for line in seeing.page(sql, room, 1)
    ]
    return RoomRow(
        name=info.name,
        characters=[face_of(each, info.name) for each in room.setup.cast.characters[:FACES_IN_A_ROW]],
        length=info.length,
        updated=info.updated,
        last=excerpt("".join(last)),
    )
