"""What the store needs from a database. Only connecting differs from one database to another."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Concatenate, Protocol

from zadan.values.errors import StoreError


class Unreachable(StoreError):
    """A database server is down or cut off, and may come back. A write may or may not have been made."""


class Sql(Protocol):
    """A connection inside a transaction.

    Queries mark their parameters with `?`. In them, `epoch()` is the database's own clock, in seconds.
    """

    def execute(self, query: str, parameters: Sequence[Any] = ()) -> list[Any]: ...

    def executemany(self, query: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def allow_pauses(self) -> None:
        """Declare a long job. A server ends any other write that falls silent, to free what it locked."""

    def dump(self, table: str, columns: Sequence[str]) -> Iterable[Sequence[Any]]:
        """Read a whole table, a few rows at a time."""

    def load(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Fill an empty table. Any serial number carries on from the highest in `rows`."""


class Database(Protocol):
    location: str
    """Names the database in messages, and holds no password."""

    async def read[**P, T](
        self, work: Callable[Concatenate[Sql, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` on one consistent view of the data."""

    async def write[**P, T](
        self, work: Callable[Concatenate[Sql, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` whole or not at all. Once this returns, the change survives a crash.

        Writes may overlap, so `work` must lock a row, by updating it, before it relies on what it read.
        """

    async def scrub(self) -> None:
        """Clear what has been deleted out of the database's own files."""

    async def close(self) -> None: ...


def marks(values: Iterable[object]) -> str:
    """Give the placeholders for `IN (…)`. With no values it matches nothing."""
    return ", ".join("?" for _ in values) or "NULL"
