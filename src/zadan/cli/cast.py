"""`zadan cast`: the built-in casts, a file to start from, and cards."""

from pathlib import Path
from typing import get_args

import click

from zadan.cli.common import asynchronous, out, table
from zadan.cli.options import ROOM, cast_option, db_option, open_room
from zadan.cli.saving import saving
from zadan.features.presence import setup_of
from zadan.formats.cards.export import CardFormat, export_card
from zadan.formats.casts import BUILT_IN, load_cast, starter
from zadan.values.errors import InvalidInput

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group()
def cast() -> None:
    """List the built-in casts, start your own, or export a character as a card."""


@cast.command("list")
def list_casts() -> None:
    """List the built-in casts. Use one with --cast NAME."""
    casts = {name: load_cast([name]) for name in BUILT_IN}
    out(table([(name, ", ".join(each.name for each in cast.characters)) for name, cast in casts.items()]))


@cast.command()
@click.argument("file", type=_FILE, default="cast.toml")
def new(file: Path) -> None:
    """Write a commented cast file to start from: FILE, or else cast.toml. - prints it."""
    if str(file) == "-":
        return out(starter(), end="")
    with saving(file) as saved:
        saved.write(starter().encode())
    return out(f"Wrote {file}. Edit it, then run: zadan --cast {file}")


@cast.command()
@click.argument("name")
@click.argument("file", type=_FILE)
@click.option("--room", type=ROOM, help="Take the character from this room, in place of --cast.")
@cast_option
@db_option
@asynchronous
async def export(name: str, file: Path, room: str | None, casts: tuple[str, ...], db: str | None) -> None:
    """Write the character NAME as a card: FILE ends in .png, .json or .charx. Its secret is left out."""
    format = next((each for each in get_args(CardFormat) if file.suffix.lower() == f".{each}"), None)
    if format is None:
        raise InvalidInput(f"{file} names no kind of card. End it in .png, .json or .charx.")
    if room and casts:
        raise InvalidInput("A character comes from --room or from --cast. Give one of them.")
    if room:
        async with open_room(room, db=db, create=False) as source:
            character = (await setup_of(source)).cast.named(name)
    else:
        character = load_cast(casts).named(name)
    card = export_card(character, format)
    with saving(file) as saved:
        saved.write(card)
    out(f"Wrote {character.name} to {file}.")
