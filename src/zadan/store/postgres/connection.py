"""The store's SQL, as PostgreSQL takes it."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Self

import psycopg

from zadan.store.database import Sql

# A writer that freezes in a transaction keeps its room's row locked, whatever becomes of its lease.
SILENCE_SECONDS = 5.0
BULK_ROWS = 20_000

# Each read is planned for its own room: a plan that suits the average one would read all of a long one.
READ = (
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
    " SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL plan_cache_mode = force_custom_plan"
)
WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED"

_CLOCK = "date_part('epoch', clock_timestamp())"


class Connection:
    def __init__(self, raw: psycopg.Connection[Any]) -> None:
        self.raw, self._cursor = raw, raw.cursor()
        self._rows_written = 0
        # Every query has an index. A plan made while a table was small must not outlive that.
        self.execute(
            "SET enable_seqscan = off; SET jit = off;"
            f" SET idle_in_transaction_session_timeout = {round(SILENCE_SECONDS * 1000)}"
        )

    def execute(self, query: str, parameters: Sequence[Any] = ()) -> list[Any]:
        cursor = self._cursor.execute(_translated(query, bool(parameters)), _storable(parameters))
        return [] if cursor.rownumber is None else cursor.fetchall()

    def executemany(self, query: str, rows: Iterable[Sequence[Any]]) -> None:
        self._cursor.executemany(_translated(query, True), map(_storable, rows))
        self._rows_written += self._cursor.rowcount

    def allow_pauses(self) -> None:
        self.execute("SET LOCAL idle_in_transaction_session_timeout = 0")

    def dump(self, table: str, columns: Sequence[str]) -> Iterator[Sequence[Any]]:
        self.execute(f"DECLARE dump NO SCROLL CURSOR FOR SELECT {', '.join(columns)} FROM {table}")
        while rows := self.raw.execute("FETCH 200 FROM dump", prepare=False).fetchall():
            yield from rows
        self.execute("CLOSE dump")

    def load(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        with self._cursor.copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(_storable(row))
        for column in columns:
            [(sequence,)] = self.execute("SELECT pg_get_serial_sequence(?, ?)", (table, column))
            if sequence:
                self.execute(f"SELECT setval(?, max({column})) FROM {table}", (sequence,))
        self.execute(f"ANALYZE {table}")

    def begin(self, statement: str) -> Self:
        try:
            self._cursor.execute(statement, prepare=False)
        except psycopg.Error:
            self.raw.close()
            raise
        return self

    def finish[T](self, work: Callable[[Sql], T]) -> T:
        self._rows_written = 0
        try:
            result = work(self)
            if self._rows_written > BULK_ROWS:  # Or else the planner takes a long import for a short room.
                self.execute("ANALYZE (SKIP_LOCKED) messages, terms")
        except BaseException:
            with suppress(psycopg.Error):  # A lost connection has rolled back by itself.
                self.raw.rollback()
            raise
        self.raw.commit()
        return result


@lru_cache(maxsize=500)
def _translated(query: str, has_parameters: bool) -> bytes:
    numbers = itertools.count(1)
    numbered = re.sub(r"\?", lambda _: f"${next(numbers)}", query) if has_parameters else query
    return numbered.replace("epoch()", _CLOCK).encode()


def _storable(row: Sequence[Any]) -> list[Any]:
    """Unlike SQLite, PostgreSQL refuses NUL in a text, and True as a number."""
    return [
        value.replace("\0", "") if type(value) is str else int(value) if type(value) is bool else value
        for value in row
    ]
