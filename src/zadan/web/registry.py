"""The rooms that a server has open. Everyone in a room shares it, and idle ones are closed."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import ExitStack, asynccontextmanager
from typing import Self

from zadan.decisions.sharing import seen_setup
from zadan.engine import acting
from zadan.engine.room import AsyncRoom
from zadan.engine.rounds import Rounds
from zadan.values.room import Setup
from zadan.web.feed import Feed
from zadan.web.open_streams import OpenStreams
from zadan.web.operations.metrics import Metrics, RoundCounter
from zadan.web.relay import Relay

MAX_OPEN = 256  # Rooms that are in use are never closed, so there may be more for a time.
IDLE_SECONDS = 600

Key = tuple[str, str]  # A room's host, and their name for it.


class OpenRoom:
    def __init__(self, room: AsyncRoom, rounds: Rounds, relay: Relay, metrics: Metrics) -> None:
        self.room, self.rounds, self.state = room, rounds, rounds.state
        self.feed = relay.feeds[self.state.snapshot.id] = Feed(rounds, relay)
        self._counting = ExitStack()  # It lasts as long as the room.
        self._counting.enter_context(self.state.hub.listening(RoundCounter(metrics, self.feed.room)))
        self.holders = 0
        self.used = time.monotonic()

    @property
    def seat(self) -> str:
        return acting.seat(self.state.snapshot)

    @property
    def setup(self) -> Setup:
        """Give as much of the setup as whoever is acting may see."""
        return seen_setup(self.seat, self.state.setup)

    @property
    def is_idle(self) -> bool:
        return not (self.holders or self.feed.is_watched or self.rounds.is_busy)

    async def still_exists(self) -> bool:
        await self.feed.refresh()
        return not self.feed.has_ended


class Registry:
    """`watch` runs while it is open, and tells the rooms of what other processes write."""

    def __init__(self, watch: Callable[[Registry], Coroutine[None, None, None]]) -> None:
        self.relay, self.metrics, self.streams = Relay(), Metrics(), OpenStreams()
        self._watch = watch
        self._rooms: dict[Key, OpenRoom] = {}
        self._closing: set[asyncio.Task[None]] = set()

    def __iter__(self) -> Iterator[OpenRoom]:
        return iter(list(self._rooms.values()))

    async def __aenter__(self) -> Self:
        self._watching = asyncio.create_task(self._watch(self))
        return self

    async def __aexit__(self, *details: object) -> None:
        await asyncio.gather(*(each.room.close(0) for each in self), return_exceptions=True)
        await self.relay.link.flush()
        others = [self._watching, *self._closing]
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    @asynccontextmanager
    async def holding(self, key: Key, unopened: AsyncRoom) -> AsyncIterator[OpenRoom]:
        """Give the open room of that key, opening `unopened` if there is none."""
        before = self._rooms.get(key)
        room = await self._open(key, unopened)
        room.holders += 1
        if room is not before:
            self.tidy()
        try:
            yield room
        finally:
            room.holders -= 1
            room.used = time.monotonic()

    def tidy(self) -> None:
        """Close the rooms that are erased or long idle, and the least used of those over the limit."""
        stale = time.monotonic() - IDLE_SECONDS
        for key, room in sorted(self._rooms.items(), key=lambda item: item[1].used):
            is_spare = room.used < stale or len(self._rooms) > MAX_OPEN
            if room.feed.has_ended or (is_spare and room.is_idle):
                self.relay.feeds.pop(room.feed.room, None)
                self._close(self._rooms.pop(key).room)

    async def _open(self, key: Key, unopened: AsyncRoom) -> OpenRoom:
        room = self._rooms.get(key)
        if room and await room.still_exists() and self._rooms.get(key) is room:
            return room
        self.tidy()
        rounds = await unopened.rounds()
        if key in self._rooms:  # Another request opened it meanwhile.
            self._close(unopened)
        else:
            self._rooms[key] = OpenRoom(unopened, rounds, self.relay, self.metrics)
        return self._rooms[key]

    def _close(self, room: AsyncRoom) -> None:
        closing = asyncio.create_task(room.close())
        self._closing.add(closing)
        closing.add_done_callback(self._closing.remove)
