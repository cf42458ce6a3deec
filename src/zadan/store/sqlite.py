"""The default database: one SQLite file, which any number of processes may share."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Concatenate, Self

from zadan.store import schema
from zadan.store.database import Sql, marks
from zadan.store.worker import Worker
from zadan.values.errors import StoreError

BUSY_SECONDS = 60
_DIALECT = {"serial": "INTEGER PRIMARY KEY AUTOINCREMENT", "clustered": "WITHOUT ROWID"}
_DAMAGED = "It was left as it is. Restore it from a backup, or choose another file with --db."
_REMEDIES = {
    "SQLITE_FULL": "Free some disk space and try again. What was saved before is safe.",
    "SQLITE_IOERR": "Check that the disk has free space, and try again. What was saved before is safe.",
    "SQLITE_BUSY": "Another program is holding it. Close that program and try again.",
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_CORRUPT": _DAMAGED,
}


class _Connection:
    def __init__(self, path: Path | None) -> None:
        if path and not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # Chats are private, and SQLite gives its other files the same mode.
        # A copy reads this connection from the other database's thread, while its own waits.
        self.raw = sqlite3.connect(
            path or ":memory:", timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self.raw.create_function("epoch", 0, time.time)

    def execute(self, query: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self.raw.execute(query, parameters).fetchall()

    def executemany(self, query: str, rows: Iterable[Sequence[Any]]) -> None:
        self.raw.executemany(query, rows)

    def allow_pauses(self) -> None:
        pass

    def dump(self, table: str, columns: Sequence[str]) -> Iterable[Sequence[Any]]:
        return self.raw.execute(f"SELECT {', '.join(columns)} FROM {table}")

    def load(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        self.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks(columns)})", rows)

    def transact[T](self, begin: str, work: Callable[[Sql], T]) -> T:
        self.raw.execute(begin)
        with self.raw:
            return work(self)

    def prepare(self) -> None:
        self._use_write_ahead_log()
        self.execute("PRAGMA synchronous = NORMAL")
        self.execute("PRAGMA foreign_keys = ON")
        is_new = not self.execute("SELECT 1 FROM sqlite_master WHERE name = 'migrations'")
        if is_new or not schema.is_current(self):
            self.transact("BEGIN IMMEDIATE", lambda sql: schema.migrate(sql, _DIALECT))

    def _use_write_ahead_log(self) -> None:
        # When two processes create the file at once, this fails without waiting for the timeout.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def scrub(self) -> None:
        # secure_delete is not enough: moving rows between pages leaves copies in their unused parts.
        self.execute("VACUUM")
        [(blocked, _, _)] = self.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise StoreError(
                "The text is deleted, but another program is reading the database, so a copy remains "
                "in its log. Close that program, then zadan, to clear it."
            )


class SqliteDatabase:
    _connection: _Connection

    def __init__(self, path: Path | None) -> None:
        self.location = str(path or ":memory:")
        self._worker = Worker()

    @classmethod
    async def open(cls, path: Path | None) -> Self:
        database = cls(path)
        database._connection = await database._run(lambda: _Connection(path))
        try:
            await database._run(database._connection.prepare)
        except BaseException:
            await database.close()
            raise
        return database

    async def read[**P, T](
        self, work: Callable[Concatenate[Sql, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._transact("BEGIN", lambda sql: work(sql, *args, **kwargs))

    async def write[**P, T](
        self, work: Callable[Concatenate[Sql, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._transact("BEGIN IMMEDIATE", lambda sql: work(sql, *args, **kwargs))

    async def scrub(self) -> None:
        await self._run(self._connection.scrub)

    async def close(self) -> None:
        if self._worker.stop.alive:
            await self._run(self._connection.raw.close)
            self._worker.stop()

    async def _transact[T](self, begin: str, work: Callable[[Sql], T]) -> T:
        return await self._run(lambda: self._connection.transact(begin, work))

    async def _run[T](self, job: Callable[[], T]) -> T:
        if not self._worker.stop.alive:
            raise StoreError(f"{self.location} has been closed. Open the room again.")
        try:
            return await self._worker.run(job)
        except (sqlite3.Error, OSError) as error:
            kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            remedy = _REMEDIES.get(kind, "Check the path and its permissions, or choose another with --db.")
            raise StoreError(f"Can't use the database {self.location}: {error}. {remedy}") from error
