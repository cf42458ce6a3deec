"""A room's events for readers that come and go: what is in progress, and a short log to resume from."""

import asyncio
import secrets
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice

from msgspec.structs import replace

from zadan.engine.rounds import Rounds
from zadan.store import leases
from zadan.values import events
from zadan.values.errors import NotFound
from zadan.values.events import Event
from zadan.web.in_progress import InProgress

LOG_LENGTH = 500
MAX_BACKLOG = 2000


class Reader:
    """Events wait here, so a slow reader holds up nobody. One that falls far behind starts afresh."""

    def __init__(self, missed: list[Event] | None) -> None:
        self.is_stale = missed is None  # It has to be sent the whole room.
        self._waiting = missed or []
        self._news = asyncio.Event()

    def offer(self, event: Event | None) -> None:
        """None means that events alone no longer tell the whole story."""
        if len(self._waiting) >= MAX_BACKLOG:
            self._waiting, self.is_stale = [], True
        if event is None:
            self.is_stale = True
        else:
            self._waiting.append(event)
        self._news.set()

    async def wait(self) -> None:
        if not (self._waiting or self.is_stale):
            self._news.clear()
            await self._news.wait()

    def take(self) -> list[Event]:
        taken, self._waiting = self._waiting, []
        return taken


class Feed:
    def __init__(self, rounds: Rounds) -> None:
        self.now = InProgress()
        self.has_ended = False
        self.is_held_elsewhere = False  # Another process is playing a round.
        self._rounds, self._state = rounds, rounds.state
        self._epoch = secrets.token_hex(4)  # Numbers start again whenever a room is opened.
        self._count = 0
        self._log: deque[Event] = deque(maxlen=LOG_LENGTH)
        self._readers: set[Reader] = set()
        self._seen = self._outside()
        self._listening = ExitStack()  # It lasts as long as the room.
        self._listening.enter_context(self._state.hub.listening(self._hear))

    @property
    def is_watched(self) -> bool:
        return bool(self._readers)

    def id_of(self, event: Event | None = None) -> str:
        """Give the id to resume from after `event`, or after all that has happened."""
        return f"{self._epoch}-{event.number if event else self._count}"

    @contextmanager
    def reading(self, last_id: str) -> Iterator[Reader]:
        self._catch_up()
        reader = Reader(self._since(last_id))
        self._readers.add(reader)
        self._state.can_ask = True
        try:
            yield reader
        finally:
            self._readers.remove(reader)
            # A round keeps its right to ask through a reload.
            self._state.can_ask = self.is_watched or self._rounds.is_busy

    async def refresh(self) -> None:
        """Look for what other processes have done, which may be to erase the room."""
        was_busy = self._rounds.is_busy
        try:
            await self._state.refresh()
        except NotFound:
            self.has_ended = True
            self._start_afresh()
        else:
            is_ours = was_busy or self._rounds.is_busy
            self.is_held_elsewhere = not is_ours and leases.is_held(self._state.snapshot)
            self._catch_up()

    def settle_question(self, call_id: str) -> None:
        """Take an answered question away from every reader."""
        self.now.questions.pop(call_id, None)
        self._start_afresh()

    def _catch_up(self) -> None:
        if self._seen != self._outside():
            self._start_afresh()

    def _outside(self) -> object:
        return self._state.outside_writes, self.is_held_elsewhere

    def _hear(self, event: Event) -> None:
        if isinstance(event, events.RoomChanged):
            self._start_afresh()
            return
        self._catch_up()
        self.now.hear(event)
        self._count += 1
        self._log.append(replace(event, number=self._count))
        for reader in self._readers:
            reader.offer(self._log[-1])
        if isinstance(event, events.RoundFinished):
            self._state.can_ask = self.is_watched

    def _start_afresh(self) -> None:
        self._seen = self._outside()
        self._count += 1
        self._log.clear()  # It may hold words that have just been erased.
        for reader in self._readers:
            reader.offer(None)

    def _since(self, last_id: str) -> list[Event] | None:
        epoch, _, number = last_id.partition("-")
        if epoch != self._epoch or not (number.isdecimal() and len(number) < 19):
            return None
        start = len(self._log) - (self._count - int(number))
        return list(islice(self._log, start, None)) if 0 <= start <= len(self._log) else None
