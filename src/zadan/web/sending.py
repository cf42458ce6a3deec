"""Starting rounds for a client, who needn't stay to see them end."""

import asyncio
import logging
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from zadan.engine import acting, openings, seeing
from zadan.engine.hub import Listener
from zadan.engine.rounds import Opening, Playing
from zadan.store import messages
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.errors import InvalidInput, ZadanError
from zadan.values.events import Event, MessageAdded
from zadan.values.messages import Message, Picture
from zadan.web.errors import Refused
from zadan.web.registry import OpenRoom

MAX_KEY_LENGTH = 200
MAX_REPLIES = 200


def start(room: OpenRoom, opening: Opening, listener: Listener | None = None) -> Playing:
    playing = room.rounds.start(opening, listener)
    playing.task.add_done_callback(_log_fault)
    return playing


def _log_fault(task: asyncio.Task[None]) -> None:
    """Readers hear of a `ZadanError` when the round finishes. Anything else is a fault of ours."""
    if not task.cancelled() and (error := task.exception()) and not isinstance(error, ZadanError):
        logging.getLogger("zadan").error("A round failed.", exc_info=error)


async def send(
    room: OpenRoom, text: str, *, to: str | None, pictures: Sequence[Picture], key: str | None
) -> tuple[Message, Playing | None]:
    """Return once the line is stored, with its round. A repeat of `key` gives the first line and no round."""
    key = checked_key(key)
    opening = openings.saying(text, to=to, pictures=pictures, key=key)
    if line := await _sent_before(room, key, text):
        return line, None
    stored = asyncio.Future[Message]()

    def notice_line(event: Event) -> None:
        if isinstance(event, MessageAdded):
            stored.set_result(event.message)

    playing = start(room, opening, notice_line)
    either: list[asyncio.Future[Any]] = [stored, playing.task]
    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    if stored.done():
        return stored.result(), playing
    await playing.result()
    if line := await _sent_before(room, key, text):
        return line, None
    raise Refused(409, "The round was stopped before your line was stored. Send it again.")


def checked_key(key: str | None) -> str | None:
    if key and len(key) > MAX_KEY_LENGTH:
        raise InvalidInput(f"The Idempotency-Key is too long. Keep it to {MAX_KEY_LENGTH} characters.")
    # No header holds a line break, so two people in one room never share a key.
    return f"{acting.actor()}\n{key}" if key and acting.account() else key or None


async def _sent_before(room: OpenRoom, key: str | None, text: str) -> Message | None:
    found = await room.state.read(messages.select, "request_key = ?", (key,)) if key else []
    if found and found[0].text != text.replace("\0", ""):
        raise Refused(409, "That Idempotency-Key was used for another line. Give each line a key of its own.")
    return found[0] if found else None


async def replies_to(room: OpenRoom, line: Message) -> list[Message]:
    """Read the replies that follow a stored line, once any round in progress has ended."""

    def following(sql: Sql, here: Snapshot) -> list[Message]:
        place = messages.position_of(sql, here.id, line.id)
        return messages.select(sql, here.id, "position > ? ORDER BY position LIMIT ?", (place, MAX_REPLIES))

    async with room.state.turn:
        later = await room.state.inspect(following)
    return seeing.seen(
        room.state.snapshot, takewhile(lambda each: each.reason not in ("", "requested"), later)
    )
