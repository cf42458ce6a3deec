"""Changes to the message tree that call no model."""

import asyncio
from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo

from msgspec.structs import replace

from zadan.engine import acting, seeing
from zadan.engine.lease import between_rounds
from zadan.engine.requests import checked_text
from zadan.engine.state import RoomState, Work, cache_key
from zadan.store import messages, tree
from zadan.store.database import Database, Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import GUEST, Cast, checked_name, fold
from zadan.values.errors import Forbidden, InvalidInput
from zadan.values.events import MessageAdded, RoomChanged
from zadan.values.messages import Message


async def append(
    state: RoomState, author: str, text: str, at: datetime | str | None, audience: Iterable[str] | None
) -> Message:
    text, moment = checked_text(text), _moment(at, state.zone)
    listeners = [audience] if isinstance(audience, str) else audience

    def add(sql: Sql, room: Snapshot) -> Message:
        acting.require_host(room)
        cast = room.setup.cast
        author_id, name = identify(cast, str(author))
        heard = room.setup.audience
        if listeners is not None:
            heard = frozenset(
                [cast.user.id, *(_member_id(cast, str(each)) for each in listeners if each != author)]
            )
        heard |= {author_id} & {character.id for character in cast.characters}
        message = Message(
            id=room.last_id + 1,
            parent=room.head,
            author=name,
            author_id=author_id,
            text=text,
            at=moment,
            audience=heard,
            whisper=not heard >= room.setup.audience,
            backlog=True,
        )
        tree.save(sql, room, message)
        return message

    message = await between_rounds(state, add)
    state.publish(MessageAdded(message))
    return message


async def edit(state: RoomState, message_id: int | str, text: str) -> Message:
    text, number = checked_text(text), message_number(message_id)

    def add_sibling(sql: Sql, room: Snapshot) -> Message:
        old = seeing.get(sql, room, number)
        seeing.require_may_rewind(sql, room, old)
        if old.author_id.startswith(GUEST) and old.author_id != acting.seat(room):
            raise Forbidden(f"Only {old.author} can reword that line. You can /forget it.")
        new = replace(
            old, id=room.last_id + 1, text=text, status="complete", usage=None, recalled=(), tools=()
        )
        tree.insert(sql, room.id, [(new, None)])
        tree.move_head(sql, room.id, new.id)
        return new

    return await change_branch(state, add_sibling)


async def undo(state: RoomState) -> list[Message]:
    def step_back(sql: Sql, room: Snapshot) -> list[Message]:
        undone = []
        for message in messages.newest_first(sql, room.id, acting.seat(room), 0):
            undone.append(message)
            is_reply = message.reason and message.reason != "requested"
            if not is_reply:
                break
        if not undone:
            raise InvalidInput("There is nothing to undo. The room is empty.")
        seeing.require_may_rewind(sql, room, undone[-1])
        tree.move_head(sql, room.id, undone[-1].parent)
        return seeing.seen(room, reversed(undone))

    return await change_branch(state, step_back)


async def forget(state: RoomState, message_id: int | str) -> None:
    number = message_number(message_id)

    def erase(sql: Sql, room: Snapshot) -> None:
        line = seeing.get(sql, room, number)
        seeing.require_may_erase(room, line)
        tree.erase(sql, room, line)

    await change_branch(state, erase)
    await erase_traces(state.database, state.snapshot.id)


async def erase_traces(database: Database, *rooms: int) -> None:
    """Clear deleted text out of the embedded model's cache and the database's own files."""
    from zadan.models.local import erase_saved_prompts

    for room in rooms:
        await asyncio.to_thread(erase_saved_prompts, cache_key(database, room))
    await database.scrub()


async def change_branch[T](state: RoomState, work: Work[T]) -> T:
    result = await between_rounds(state, work)
    state.publish(RoomChanged())
    return result


def identify(cast: Cast, name: str) -> tuple[str, str]:
    """Give the id and the name of whoever goes by `name`: the person, a character, or an outsider."""
    member = cast.find(name) or (cast.user if fold(name) in (fold(cast.user.name), "user") else None)
    return (member.id, member.name) if member else (checked_name(name), checked_name(name))


def message_number(message_id: int | str | Message) -> int:
    digits = str(message_id.id if isinstance(message_id, Message) else message_id).strip().removeprefix("#")
    if not (digits.isdecimal() and len(digits) < 19):
        raise messages.no_such_message(message_id)
    return int(digits)


def _member_id(cast: Cast, name: str) -> str:
    if name in (cast.user.id, *(character.id for character in cast.characters)) and not cast.find(name):
        return name  # From another message's `audience`.
    return cast.user.id if identify(cast, name)[0] == cast.user.id else cast.named(name).id


def _moment(at: datetime | str | None, zone: tzinfo) -> datetime:
    if at is None:
        return datetime.now(UTC)
    try:
        moment = at if isinstance(at, datetime) else datetime.fromisoformat(str(at))
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(zone)
    except (ValueError, OverflowError) as error:
        raise InvalidInput(f"{at!r} is not a time. Write it as 2027-01-05T09:30.") from error
