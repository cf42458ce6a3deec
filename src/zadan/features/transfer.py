"""Chats in and out."""

import asyncio
from collections.abc import Callable, Iterator
from datetime import tzinfo
from typing import IO

from msgspec.structs import replace

from zadan.decisions import sharing
from zadan.engine import acting, seeing
from zadan.engine.room import AsyncRoom
from zadan.features.importing import import_file
from zadan.formats.transcripts.writing import WRITERS, Outgoing, public
from zadan.store import exporting
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.errors import InvalidInput

__all__ = ["FORMATS", "export", "export_to", "import_file"]

FORMATS = tuple(WRITERS)


async def export(room: AsyncRoom, format: str, *, private: bool = False) -> str:
    """Give the room's transcript, without whispers and tool results unless it is `private`.

    The format "zadan" is the whole room, so it is always private.
    """
    write, state = _writer(format), await room.state()

    def read(sql: Sql, here: Snapshot) -> Outgoing:
        outgoing = _outgoing(sql, here, room.name, state.zone, format, private)
        return replace(outgoing, entries=list(outgoing.entries))

    outgoing = await state.inspect(read)
    return await asyncio.to_thread(lambda: "".join(write(outgoing)))


async def export_to(file: IO[bytes], room: AsyncRoom, format: str, *, private: bool = False) -> None:
    """Write what `export` gives, in little memory. The database serves nobody else meanwhile."""
    write, state = _writer(format), await room.state()

    def copy(sql: Sql, here: Snapshot) -> None:
        for piece in write(_outgoing(sql, here, room.name, state.zone, format, private)):
            file.write(piece.encode())

    await state.inspect(copy)


def _writer(format: str) -> Callable[[Outgoing], Iterator[str]]:
    if format not in WRITERS:
        raise InvalidInput(f"{format!r} is not a format for a transcript. Choose from {', '.join(FORMATS)}.")
    return WRITERS[format]


def _outgoing(sql: Sql, room: Snapshot, name: str, zone: tzinfo, format: str, private: bool) -> Outgoing:
    if who := seeing.viewer(room):
        every = exporting.every_branch if format == "zadan" else exporting.current_branch
        own = sharing.own_entries(who, every(sql, room.id))
        setup = sharing.own_setup(acting.person_in(room), room.setup)
        return Outgoing(name, setup, zone, own if private or format == "zadan" else public(own))
    if format == "zadan":
        return Outgoing(
            name, room.setup, zone, exporting.every_branch(sql, room.id), exporting.summaries(sql, room.id)
        )
    entries = exporting.current_branch(sql, room.id)
    return Outgoing(name, room.setup, zone, entries if private else public(entries))
