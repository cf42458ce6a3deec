"""`zadan rooms`, `search` and `rm`."""

import sys

import click

from zadan.cli.common import asynchronous, err, out, printable, table
from zadan.cli.options import ROOM, db_option, existing_database
from zadan.commands.wording import excerpt
from zadan.features import library
from zadan.store.rooms import existing
from zadan.values.cast import OWNER


@click.command()
@db_option
@asynchronous
async def rooms(db: str | None) -> None:
    """List your rooms, the last used first."""
    async with existing_database(db) as database:
        found = await library.list_rooms(database)
    if not found:
        return err("There are no rooms yet. `zadan` starts one.")
    rows = [
        (
            room.name,
            f"{room.updated.astimezone():%Y-%m-%d %H:%M}",
            f"{room.length:,} message{'s' * (room.length != 1)}",
            excerpt(", ".join(room.characters)),
            room.model or "",
        )
        for room in found
    ]
    return out(table(rows))


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 10**6), default=50, metavar="N", help="Show at most N (50).")
@db_option
@asynchronous
async def search(words: tuple[str, ...], limit: int, db: str | None) -> None:
    """Find the newest messages, in every room, that hold all the words of TEXT."""
    text = " ".join(words)
    async with existing_database(db) as database:
        found = await library.search(database, text, limit)
    for room, line in found:
        shown = excerpt(line.text, around=max(text.split(), key=len))
        speaker = f"{line.author} (whisper)" if line.whisper else line.author
        out(f"{room} #{line.id} {line.at.astimezone():%Y-%m-%d} {speaker}: {shown}")
    if not found:
        err("No message holds those words.")


@click.command()
@click.argument("names", metavar="ROOM...", type=ROOM, nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Don't ask first. When piped, it never asks.")
@db_option
def rm(names: tuple[str, ...], yes: bool, db: str | None) -> None:
    """Erase rooms for good, from the database's files and the model's cache too."""
    _require(db, names)
    should_ask = not yes and sys.stdin.isatty() and sys.stdout.isatty()
    if not should_ask or click.confirm(printable(f"Erase {', '.join(names)} for good?")):
        _erase(db, names)


@asynchronous
async def _require(db: str | None, names: tuple[str, ...]) -> None:
    async with existing_database(db) as database:
        for name in names:
            await database.read(existing, OWNER, name)


@asynchronous
async def _erase(db: str | None, names: tuple[str, ...]) -> None:
    async with existing_database(db) as database:
        await library.remove_room(database, *names)
    for name in dict.fromkeys(names):
        out(f"Erased {name}.")
