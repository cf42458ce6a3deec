"""Opening the database that the user named."""

import os

from zadan.folders import database_file
from zadan.store.database import Database
from zadan.store.sqlite import SqliteDatabase
from zadan.values.errors import InvalidInput, how_to_install


async def connect(location: str | os.PathLike[str] | None) -> Database:
    """Open a path, ":memory:", a PostgreSQL URL or else the default file, and update its tables."""
    if "://" in (where := os.fspath(location or "")):
        return await _connect_to_server(where.strip())
    return await SqliteDatabase.open(database_file(location))


async def _connect_to_server(url: str) -> Database:
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in ("postgresql", "postgres"):
        raise InvalidInput(
            f"zadan can't keep rooms at a {scheme}:// address. Give a file's path or a postgresql:// address."
        )
    try:
        from zadan.store.postgres import PostgresDatabase
    except ImportError as error:
        raise InvalidInput(f"PostgreSQL needs an extra. {how_to_install('postgres')}") from error
    return await PostgresDatabase.open(f"postgresql://{rest}")
