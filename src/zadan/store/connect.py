"""Opening the database that the user named."""

import os
from pathlib import Path

from zadan.folders import data_folder
from zadan.store.database import Database
from zadan.store.sqlite import SqliteDatabase
from zadan.values.errors import InvalidInput


async def connect(location: str | os.PathLike[str] | None) -> Database:
    """Open a path or ":memory:", or else the default file, and bring its tables up to date."""
    where = os.fspath(location) if location else str(data_folder() / "zadan.db")
    if "://" in where:
        scheme = where.partition("://")[0]
        raise InvalidInput(f"zadan can't keep rooms at a {scheme}:// address. Give the path of a file.")
    return await SqliteDatabase.open(None if where == ":memory:" else Path(where).expanduser().absolute())
