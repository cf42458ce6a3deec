"""Packets from one server to all of them, through LISTEN and NOTIFY."""

import asyncio
import base64
import secrets
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import psycopg

from zadan.store.database import Sql
from zadan.store.postgres import PostgresDatabase, lock_set_up
from zadan.store.worker import Worker

PIECE = 7900  # A payload must be under 8,000 bytes.


class Channel:
    """While it stays open, no packet is lost or out of order. Once it has broken, `send` says so.

    `hear` is given each packet on the event loop, this server's own too.
    """

    _sending: psycopg.Connection[Any]

    def __init__(self, database: PostgresDatabase, hear: Callable[[bytes], None]) -> None:
        self._database, self._address, self._hear = database, database.address, hear
        self._loop = asyncio.get_running_loop()
        self._worker = Worker()
        self._has_ended = False

    async def __aenter__(self) -> Self:
        self._name = await self._database.write(_secret_name)
        with self._address.explaining():
            await self._worker.run(self._connect)
        return self

    async def __aexit__(self, *details: object) -> None:
        self._has_ended = True
        self._worker.stop()
        self._sending.close()

    async def send(self, packet: bytes) -> None:
        with self._address.explaining():
            await self._worker.run(lambda: self._notify(packet))

    def _connect(self) -> None:
        self._sending, listening = self._address.connect(), self._address.connect()
        listening.execute(f"LISTEN {self._name}".encode())
        threading.Thread(target=self._listen, args=(listening,), name="zadan-relay", daemon=True).start()

    def _notify(self, packet: bytes) -> None:
        if self._has_ended:
            raise psycopg.OperationalError("the connection that listens was lost")
        text = base64.b64encode(zlib.compress(packet, 1)).decode() + "."
        # One transaction's payloads arrive together. They are numbered, because equal ones would be merged.
        pieces = [f"{start} {text[start : start + PIECE]}" for start in range(0, len(text), PIECE)]
        query = "SELECT pg_notify($1, piece) FROM unnest($2::text[]) AS piece"
        self._sending.execute(query, (self._name, pieces))

    def _listen(self, connection: psycopg.Connection[Any]) -> None:
        pieces = []
        with suppress(psycopg.Error, RuntimeError), connection:  # The second: the loop has closed.
            while not self._has_ended:
                for notice in connection.notifies(timeout=0.5):
                    pieces.append(notice.payload.partition(" ")[2])
                    if notice.payload.endswith("."):
                        packet, pieces = zlib.decompress(base64.b64decode("".join(pieces)[:-1])), []
                        self._loop.call_soon_threadsafe(self._deliver, packet)
        self._has_ended = True

    def _deliver(self, packet: bytes) -> None:
        if not self._has_ended:
            self._hear(packet)


def _secret_name(sql: Sql) -> str:
    """Any role may listen or speak on any channel. Only one that may read our tables can learn this one."""
    lock_set_up(sql)
    sql.execute("CREATE TABLE IF NOT EXISTS relay_channel (name TEXT NOT NULL)")
    rows = sql.execute("SELECT name FROM relay_channel") or sql.execute(
        "INSERT INTO relay_channel VALUES (?) RETURNING name", (f"zadan_{secrets.token_hex(16)}",)
    )
    return str(rows[0][0])
