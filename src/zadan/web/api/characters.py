"""A room's cast: editing it, who takes part, and what each one knows."""

import asyncio
from typing import Literal

from msgspec import Struct
from starlette.responses import Response

from zadan.commands.wording import prompt_text
from zadan.engine import acting, seeing
from zadan.engine.memory.reading import recent_messages
from zadan.features import branches, memory, presence
from zadan.formats.cards import export_card
from zadan.formats.cards.pictures import picture_in
from zadan.store import messages
from zadan.values.cast import Character
from zadan.values.errors import NotFound
from zadan.web import responses
from zadan.web.api.cast_form import CastForm, applied, form_of
from zadan.web.api.message_views import MessageView, views_of
from zadan.web.api.room_views import RoomView, room_view
from zadan.web.registry import OpenRoom
from zadan.web.visit import Visit


class Presence(Struct, forbid_unknown_fields=True):
    muted: bool | None = None
    away: bool | None = None
    roaming: bool | None = None  # It remembers the person's other rooms.


class Mind(Struct, kw_only=True):
    sections: list[tuple[str, int]]  # Estimated tokens, in the order of the prompt.
    prompt: str
    summary: str
    reply: MessageView | None  # Its newest, or the one that was asked about.
    recalled: list[MessageView]  # What was brought back for that reply.


async def get_cast(room: OpenRoom) -> CastForm:
    """Read the cast for editing, with its secrets if you are the room's host."""
    return form_of(room.setup.cast)


async def put_cast(visit: Visit, room: OpenRoom, body: CastForm) -> RoomView:
    """Replace the cast and keep the chat."""
    acting.require_host(room.state.snapshot)
    await presence.recast(room.room, await applied(visit, body, room.state.setup.cast))
    return room_view(room)


async def change_presence(room: OpenRoom, character: str, body: Presence) -> RoomView:
    """Mute a character, send it away, or let it remember other rooms."""
    name = _find(room, character).name
    for group in Presence.__struct_fields__:
        if (is_member := getattr(body, group)) is not None:
            await presence.mark(room.room, name, group, is_member)
    return room_view(room)


async def mind(room: OpenRoom, character: str, message: int | None = None) -> Mind:
    """Show a character's prompt and summary, and what it recalled for one reply."""
    reader = _find(room, character)
    prompt = await room.room.prompt(reader.name)
    lines = [await branches.message(room.room, message)] if message else await recent_messages(room.state)
    lines = seeing.seen(room.state.snapshot, lines)
    reply = next((line for line in reversed(lines) if line.author_id == reader.id), None)
    recalled = await room.state.read(messages.among, reader.id, reply.recalled) if reply else []
    return Mind(
        sections=list(prompt.sections.items()),
        prompt=prompt_text(prompt),
        summary=(await memory.summaries(room.room))[reader.name],
        reply=(await views_of(room, [reply]))[0] if reply else None,
        recalled=await views_of(room, seeing.seen(room.state.snapshot, recalled)),
    )


async def avatar(room: OpenRoom, character: str) -> Response:
    """Fetch a character's picture."""
    url = _find(room, character).avatar or ""
    if not (data := picture_in(url)):
        raise NotFound("That character has no picture. Give it one in the cast.")
    response = responses.picture(data, url.removeprefix("data:").partition(";")[0])
    response.headers["Cache-Control"] = "private, max-age=86400"  # Its address changes when it does.
    return response


async def card(room: OpenRoom, character: str, format: Literal["png", "json", "charx"] = "png") -> Response:
    """Export a character as a card, without its secret."""
    found = _find(room, character)
    data = await asyncio.to_thread(export_card, found, format)
    return responses.download(data, f"{found.name}.{format}", "application/octet-stream")


def _find(room: OpenRoom, id_or_name: str) -> Character:
    cast, wanted = room.setup.cast, id_or_name.strip()
    return next((each for each in cast.characters if each.id == wanted), None) or cast.named(wanted)
