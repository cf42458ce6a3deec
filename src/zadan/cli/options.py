"""The options that several commands take, and opening a room with them."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any

import click
from click.shell_completion import CompletionItem

from zadan.cli import completion
from zadan.cli.common import as_json, err
from zadan.engine.options import CastSource
from zadan.engine.room import AsyncRoom
from zadan.features.library import open_database
from zadan.folders import missing_database
from zadan.settings import load_settings
from zadan.store.database import Database
from zadan.values.errors import InvalidInput
from zadan.values.messages import Picture


class RoomName(click.types.StringParamType):
    name = "room"

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem[str]]:
        return completion.rooms(ctx, param, incomplete)


def _printer(ctx: click.Context, param: click.Parameter, wanted: bool) -> Callable[[object], None] | None:
    return (lambda record: err(as_json(record))) if wanted else None


def _together[F: Callable[..., Any]](*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def model_option[F: Callable[..., Any]](help: str) -> Callable[[F], F]:
    return click.option("--model", "-m", metavar="SPEC", shell_complete=completion.models, help=help)


ROOM = RoomName()

db_option = click.option("--db", type=click.Path(readable=False), help="The database. Also ZADAN_DB.")
cast_option = click.option(
    "--cast",
    "casts",
    multiple=True,
    metavar="PATH|NAME",
    shell_complete=completion.casts,
    help="A built-in cast, a cast file, a card or a skill. Repeat it for a group.",
)
picture_option = click.option(
    "--picture", "pictures", multiple=True, type=click.Path(), help="Show a picture with your line."
)
model_options = _together(
    model_option("provider:name. Also ZADAN_MODEL."),
    click.option("--temperature", type=float, help="From 0 to 2."),
    click.option("--top-p", type=float, help="From 0 to 1."),
    click.option("--max-tokens", type=int, help="The longest reply."),
    click.option("--debug", is_flag=True, callback=_printer, help="Print each request and response as JSON."),
)
room_options = _together(
    cast_option,
    click.option("--system", metavar="TEXT", help="Talk to one plain assistant with this system prompt."),
    model_options,
    click.option("--context", type=int, metavar="TOKENS", help="The largest prompt."),
    click.option("--memory", metavar="MODE", help="auto, summary, buffer or window:N."),
    click.option("--timezone", metavar="ZONE", help="Such as Asia/Tokyo. The system's by default."),
    click.option(
        "--calendar",
        "calendars",
        multiple=True,
        type=click.Path(),
        help="An .ics file or subscription address. `none` removes them.",
    ),
    click.option(
        "--tool",
        "tools",
        multiple=True,
        metavar="TOOL",
        help="A tool's name, file.py:function, or a skill's path. `none` removes them.",
    ),
    click.option("--allow", multiple=True, metavar="TOOL", help="Let a tool run without asking."),
    click.option("--practice", metavar="LANG", help="Practise a language, with corrections and help."),
    click.option("--level", metavar="LEVEL", help="A1 to C2, N5 to N1, or TOPIK1 to TOPIK6."),
    click.option("--native", metavar="LANG", help="Your own language. The system's by default."),
    click.option("--scene", metavar="NAME", help="A situation to act out, such as restaurant."),
    click.option(
        "--coach-model",
        metavar="SPEC",
        shell_complete=completion.models,
        help="The model that corrects you, or off.",
    ),
    db_option,
)


def existing_database(db: str | None) -> AbstractAsyncContextManager[Database]:
    """Open a database for a command that adds nothing. One that is not there is empty, and stays away."""
    where = db or load_settings().db
    if (path := missing_database(where)) and where:
        err(f"There is no database at {path}.")
    return open_database(":memory:" if path else where)


def open_room(
    name: str, *, casts: Sequence[str] = (), system: str | None = None, **options: Any
) -> AsyncRoom:
    """Name a room with the values of `room_options`."""
    return AsyncRoom(name, _cast(casts, system), **given(options))


def given(options: dict[str, Any]) -> dict[str, Any]:
    """A repeatable option that was not given changes nothing, and `none` empties it."""
    return {option: () if value == ("none",) else value for option, value in options.items() if value != ()}


def _cast(casts: Sequence[str], system: str | None) -> CastSource | None:
    if system is None:
        return list(casts) or None
    if any(cast.lower() != "assistant" for cast in casts):
        raise InvalidInput(
            "--system is for the plain assistant. Leave out --cast, or use the cast's `scene`."
        )
    from zadan.formats.casts import assistant

    return assistant(system, user=load_settings().user)


async def read_pictures(paths: Sequence[str]) -> list[Picture]:
    if not paths:
        return []
    from zadan.formats.pictures import read_picture

    return [await asyncio.to_thread(read_picture, path) for path in paths]
