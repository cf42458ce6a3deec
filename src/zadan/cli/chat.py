"""`zadan chat`: choosing the room, and staying in it until the person leaves."""

import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from zadan.cli.common import asynchronous, is_terminal
from zadan.cli.options import ROOM, open_room, picture_option, read_pictures, room_options
from zadan.cli.session import PipedSession, Session
from zadan.cli.view import best_view
from zadan.features.branches import start_afresh
from zadan.features.library import list_rooms, open_database
from zadan.formats.casts import DEFAULT_CAST
from zadan.store import rooms
from zadan.store.database import Database
from zadan.values.cast import MAX_NAME_LENGTH, OWNER
from zadan.values.errors import InvalidInput

# A room reached by /new or /fork has its own copy of all the other options.
_PASSING_OPTIONS = ("allow", "debug", "db")


@click.command()
@click.argument("name", metavar="[ROOM]", type=ROOM, required=False)
@click.option("--new", is_flag=True, help="Start an empty room with the same cast.")
@click.option(
    "--transcript",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the chat here on leaving: .txt, .md, .html or .jsonl.",
)
@picture_option
@room_options
@asynchronous
async def chat(
    name: str | None, new: bool, transcript: Path | None, pictures: tuple[str, ...], **options: Any
) -> int:
    """Chat in ROOM, or else in the last room that you used. /help lists what you can type.

    With no ROOM, --cast or --practice names the room. Piped, each line is a message.
    """
    if transcript and not transcript.parent.is_dir():
        raise InvalidInput(f"Can't write {transcript}: there is no such folder. Make it, or choose another.")
    session = _session()
    session.pictures = await read_pictures(pictures)
    async with open_database(options["db"]) as database:
        options |= {"db": database, "debug": options["debug"] and session.view.debug}
        theme = _cast_name(options["casts"], options["system"]) or _language_name(options["practice"])
        name = await _choose_room(database, name, new, theme)
        while name:
            name = await session.visit(open_room(name, **options), transcript)
            options = {option: options[option] for option in _PASSING_OPTIONS}
    return int(session.has_failed)


def _session() -> Session:
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        return PipedSession(best_view())
    from zadan.cli.terminal.session import TerminalSession

    return TerminalSession()


def _cast_name(casts: tuple[str, ...], system: str | None) -> str | None:
    if system is not None:
        return "assistant"
    stems = (Path(os.path.abspath(cast)).stem for cast in casts)  # noqa: PTH100 (it also resolves "..")
    return "+".join(stems)[: MAX_NAME_LENGTH // 2] or None


def _language_name(practice: str | None) -> str | None:
    if not practice:
        return None
    from zadan.decisions.languages import language_name
    from zadan.decisions.practice.languages import find_language

    code = find_language(practice)
    return code and language_name(code).lower()


async def _choose_room(database: Database, name: str | None, new: bool, cast: str | None) -> str:
    names = [room.name for room in await list_rooms(database)]
    if name is None:
        # Another cast must not take over the last room, so it gets rooms of its own.
        fitting = (each for each in names if not cast or re.fullmatch(rf"{re.escape(cast)}(-\d+)?", each))
        name = next(fitting, cast or DEFAULT_CAST)
    if not new or name not in names:
        return name
    if cast:
        return await database.read(rooms.free_name, OWNER, name)
    async with open_room(name, db=database) as old:
        return await start_afresh(old)
