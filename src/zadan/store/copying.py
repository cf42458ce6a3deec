"""Copying everything from one database to another, of either kind."""

import asyncio
import threading
from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter

from msgspec import Struct

from zadan.store.database import Database, Sql
from zadan.store.sqlite import SqliteDatabase
from zadan.values.errors import InvalidInput


class _Table(Struct):
    name: str
    columns: list[str]
    rows_when_new: int


async def copy(source: Database, target: Database) -> dict[str, int]:
    """Copy one moment of `source` whole or not at all, and give the number of rows in each table."""
    tables, loop, cancelled = await _tables(), asyncio.get_running_loop(), threading.Event()

    def fill(writing: Sql, reading: Sql) -> dict[str, int]:
        writing.allow_pauses()
        if any(_count(writing, table.name) > table.rows_when_new for table in tables):
            raise InvalidInput(f"{target.location} is already in use. Copy to a new, empty database.")
        for table in reversed(tables):
            writing.execute(f"DELETE FROM {table.name}")
        for table in tables:
            rows = reading.dump(table.name, table.columns)
            writing.load(table.name, table.columns, _until(cancelled, rows))
        return {table.name: _count(writing, table.name) for table in tables}

    def from_one_moment(reading: Sql) -> dict[str, int]:
        return asyncio.run_coroutine_threadsafe(target.write(fill, reading), loop).result()

    copying = asyncio.ensure_future(source.read(from_one_moment))
    try:
        return await asyncio.shield(copying)
    finally:
        cancelled.set()
        await asyncio.gather(copying, return_exceptions=True)


async def _tables() -> list[_Table]:
    """Learn from a new database what the migrations make. Each table comes after those it refers to."""

    def describe(sql: Sql) -> list[_Table]:
        def column(query: str, *parameters: str) -> list[str]:
            return [value for (value,) in sql.execute(query, parameters)]

        names = column("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        parents = 'SELECT "table" FROM pragma_foreign_key_list(?) WHERE "table" != ?'
        order = TopologicalSorter({name: column(parents, name, name) for name in names}).static_order()
        return [
            _Table(name, column("SELECT name FROM pragma_table_info(?)", name), _count(sql, name))
            for name in order
        ]

    new = await SqliteDatabase.open(None)
    try:
        return await new.read(describe)
    finally:
        await new.close()


def _count(sql: Sql, table: str) -> int:
    return int(sql.execute(f"SELECT count(*) FROM {table}")[0][0])


def _until[T](cancelled: threading.Event, rows: Iterable[T]) -> Iterator[T]:
    for row in rows:
        if cancelled.is_set():
            raise InvalidInput("The copy was stopped. Nothing was copied.")
        yield row
