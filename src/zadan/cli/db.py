"""`zadan db`: moving everything to another database, and backing it up."""

import os
import tempfile
from pathlib import Path

import click

from zadan.cli.common import asynchronous, out
from zadan.cli.options import db_option
from zadan.features.library import open_database
from zadan.folders import database_file
from zadan.settings import load_settings
from zadan.store import copying
from zadan.values.errors import InvalidInput, NotFound


@click.group()
def db() -> None:
    """Copy or back up the database."""


@db.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@asynchronous
async def copy(source: str, target: str) -> None:
    """Copy everything into a new database. Each of the two is a file or a postgresql:// address."""
    if not (source.strip() and target.strip()):  # An unset variable must not mean the usual database.
        raise InvalidInput("FROM or TO is empty. Give a file's path or a postgresql:// address for each.")
    out(f"Copied {await _copy(source, target)}.")


@db.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@db_option
@asynchronous
async def backup(file: Path, db: str | None) -> None:
    """Save everything as one new SQLite file. This is safe while people chat."""
    if ":/" in str(file)[2:]:
        raise InvalidInput("A backup is a file. To fill another server, use `zadan db copy`.")
    if os.path.lexists(file := file.expanduser()):
        raise InvalidInput(f"{file} already exists. Give the backup a new name.")
    try:
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:  # Half a backup must never pass for one.
            unfinished = Path(folder, file.name)
            saved = await _copy(db or load_settings().db or str(database_file(None)), str(unfinished))
            unfinished.replace(file)
    except OSError as error:
        raise InvalidInput(f"Can't write {file}: {error.strerror}. Choose another folder.") from error
    out(f"Saved {saved} in {file}.")


async def _copy(source: str, target: str) -> str:
    if "://" not in source and not Path(source).expanduser().is_file():
        raise NotFound(f"There is no database at {source}. Check the path.")
    async with open_database(source) as original, open_database(target) as new:
        rows = await copying.copy(original, new)
    return " and ".join(
        f"{rows[table]:,} {table[:-1] if rows[table] == 1 else table}" for table in ("rooms", "messages")
    )
