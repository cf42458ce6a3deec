"""What the store needs from a database. Only connecting differs from one database to another."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Sql(Protocol):
    """A connection inside a transaction. Queries mark their parameters with `?`."""

    def execute(self, query: str, parameters: Sequence[Any] = ()) -> list[Any]: ...

    def executemany(self, query: str, rows: Iterable[Sequence[Any]]) -> None: ...


class Database(Protocol):
    location: str
    """Names the database in messages, and holds no password."""

    async def read(self, work: Callable[Concatenate[Sql, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` on one consistent view of the data."""

    async def write(self, work: Callable[Concatenate[Sql, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` whole or not at all. Once this returns, the change survives a crash."""

    async def scrub(self) -> None:
        """Clear what has been deleted out of the database's own files."""

    async def close(self) -> None: ...


def marks(values: Iterable[object]) -> str:
    """Give the placeholders for `IN (…)`. With no values it matches nothing."""
    return ", ".join("?" for _ in values) or "NULL"
