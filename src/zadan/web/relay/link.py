"""This server's link to the others: items go out in batches, and it reconnects by itself."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from zadan.store.database import Database
from zadan.values.errors import StoreError
from zadan.web.operations.logs import log
from zadan.web.relay.packets import Item, Packet

BATCH_SECONDS = 0.01
BEAT_SECONDS = 1.0
RECONNECT_SECONDS = 0.25

_packets = msgspec.json.Decoder(Packet)


class Link:
    """`beat` is called on connecting and then now and again, and `lost` whenever items may have been."""

    def __init__(
        self, hear: Callable[[str, Item], None], beat: Callable[[], None], lost: Callable[[], None]
    ) -> None:
        self.name: str | None = None  # None while there is no connection, as always with SQLite.
        self._hear, self._beat, self._lost = hear, beat, lost
        self._outbox: list[Item] = []
        self._has_mail, self._sent = asyncio.Event(), asyncio.Event()

    def send(self, item: Item) -> None:
        if self.name:
            self._outbox.append(item)
            self._has_mail.set()

    async def flush(self) -> None:
        """Wait, though never for long, until what is in the outbox has gone."""
        with suppress(TimeoutError):
            if self._outbox:
                await asyncio.wait_for(self._sent.wait(), BEAT_SECONDS)

    async def run(self, database: Database) -> None:
        while True:
            try:
                await self._connect(database)
            except Exception as error:
                if self.name:
                    log("relay_lost", logging.WARNING, error=type(error).__name__)
                elif not isinstance(error, StoreError):
                    logging.getLogger("zadan").exception("The relay failed.")
            self.name, self._outbox = None, []
            self._lost()
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _connect(self, database: Database) -> None:
        from zadan.store.postgres import PostgresDatabase
        from zadan.store.postgres.channel import Channel

        assert isinstance(database, PostgresDatabase)
        async with Channel(database, self._receive) as channel:
            self.name = name = secrets.token_hex(8)
            log("relay_connected")
            next_beat = 0.0
            while True:
                if time.monotonic() >= next_beat:
                    next_beat = time.monotonic() + BEAT_SECONDS
                    self._beat()
                items, sent = self._take()
                await channel.send(msgspec.json.encode(Packet(name, items)))
                sent.set()
                await asyncio.sleep(BATCH_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._has_mail.wait(), next_beat - time.monotonic())

    def _take(self) -> tuple[list[Item], asyncio.Event]:
        taken = self._outbox, self._sent
        self._outbox, self._sent = [], asyncio.Event()
        self._has_mail.clear()
        return taken

    def _receive(self, data: bytes) -> None:
        if self.name is None or data.startswith(b'{"sender":"%s"' % self.name.encode()):
            return
        try:
            packet = _packets.decode(data)
        except msgspec.DecodeError:  # From a newer zadan, during an upgrade.
            self._lost()
            return
        for item in packet.items:
            self._hear(packet.sender, item)
