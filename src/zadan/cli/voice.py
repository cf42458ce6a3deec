"""`zadan transcribe` and `zadan speak`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import click

from zadan.cli.common import asynchronous, out
from zadan.cli.notices import Notices
from zadan.cli.options import ROOM, db_option
from zadan.cli.saving import saving
from zadan.engine.room import AsyncRoom
from zadan.features import branches, voice
from zadan.values.errors import InvalidInput
from zadan.values.events import Notice


@click.command()
@click.argument("name", metavar="ROOM", type=ROOM)
@click.argument("file", type=click.Path(path_type=Path))
@db_option
@asynchronous
async def transcribe(name: str, file: Path, db: str | None) -> None:
    """Print what is said in an audio FILE, listening for ROOM's language.

    To say it too: zadan transcribe ROOM FILE | zadan say ROOM -
    """
    async with _opened(name, db) as room:
        out(await voice.transcribe(room, file))


@click.command()
@click.argument("name", metavar="ROOM", type=ROOM)
@click.argument("file", type=click.Path(path_type=Path))
@db_option
@asynchronous
async def speak(name: str, file: Path, db: str | None) -> None:
    """Save ROOM's last message, in its author's voice, as a FILE that ends in .wav."""
    if file.suffix.lower() != ".wav":
        raise InvalidInput(f"{file} would be a WAV file. Give it a name that ends in .wav.")
    async with _opened(name, db) as room:
        if not (last := await branches.recent(room, 1)):
            raise InvalidInput(f"Nothing has been said in {name} yet. Say something first.")
        sound = await voice.speak(room, last[0])
    with saving(file, replace=True) as saved:
        saved.write(sound)


@asynccontextmanager
async def _opened(name: str, db: str | None) -> AsyncIterator[AsyncRoom]:
    room = AsyncRoom(name, db=db, create=False)
    with (
        closing(Notices()) as show,
        room.events.listening(lambda event: show(event) if isinstance(event, Notice) else None),
    ):
        async with room:
            yield room
