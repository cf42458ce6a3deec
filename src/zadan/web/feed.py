"""A room's events for readers that come and go: what is in progress, and a short log to resume from."""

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
from zadan.values.tools import Answer
from zadan.web.in_progress import InProgress
from zadan.web.reader import Reader
from zadan.web.relay import Relay
from zadan.web.relay.following import Follower
from zadan.web.relay.telling import Teller

LOG_LENGTH = 500


class Feed:
    def __init__(self, rounds: Rounds, relay: Relay) -> None:
        self.now = InProgress()
        self.has_ended = False
        # Another process is playing a round, and it isn't relayed.
        self.is_held_elsewhere = leases.is_held(rounds.state.snapshot)
        self.rounds, self.relay, self._state = rounds, relay, rounds.state
        self.room = rounds.state.snapshot.id
        self.teller = Teller(relay, rounds.state, self.now)
        self.follower = Follower(self.now, self._pass_on, self._start_afresh)
        self._epoch = secrets.token_hex(4)  # Numbers start again whenever a room is opened.
        self._count = 0
        self._log: deque[Event] = deque(maxlen=LOG_LENGTH)
        self._readers: set[Reader] = set()
        self._mark_seen()
        self.count_readers()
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
        self.catch_up()
        reader = Reader(self._since(last_id))
        self._readers.add(reader)
        self.count_readers()
        self.relay.watch(self.room)
        try:
            yield reader
        finally:
            self._readers.remove(reader)
            self.count_readers()

    def count_readers(self) -> None:
        """Let tools ask while there is a reader on any server. A round keeps that right through a reload."""
        self._state.can_ask = self._has_readers() or (self._state.can_ask and self.rounds.is_busy)

    def differs_from(self, room: leases.Standing) -> bool:
        """Tell whether the database shows something that readers have not been told."""
        if self.follower.fence is not None:
            return not room.is_held or room.fence != self.follower.fence
        is_held_elsewhere = room.is_held and not self.rounds.is_busy
        is_newer = room.version > max(self.follower.version, self._state.snapshot.version)
        return is_newer or is_held_elsewhere != self.is_held_elsewhere or self._is_behind()

    async def refresh(self) -> None:
        """Look for what other processes have done, which may be to erase the room."""
        was_busy = self.rounds.is_busy
        try:
            await self._state.refresh()
        except NotFound:
            self.has_ended = True
            self._start_afresh()
            return
        is_told = was_busy or self.rounds.is_busy or self._state.snapshot.fence == self.follower.fence
        self.is_held_elsewhere = not is_told and leases.is_held(self._state.snapshot)
        if not (self.relay.peers and self._is_behind()):  # Or else the news may be on its way.
            self.catch_up()

    def catch_up(self) -> None:
        if self._is_behind():
            self._start_afresh()
        elif self.follower.fence is None:
            self._mark_seen()

    async def stop(self) -> None:
        if not await self._order_elsewhere(None):
            self.rounds.stop()

    async def decide(self, call_id: str, answer: Answer) -> None:
        if not await self._order_elsewhere((call_id, answer)):
            self.decide_here(call_id, answer)

    def decide_here(self, call_id: str, answer: Answer) -> None:
        """Answer a question, and take it away from every reader."""
        self.rounds.equipment.tooling.decide(call_id, answer)
        self.now.questions.pop(call_id, None)
        self._start_afresh()

    async def _order_elsewhere(self, decision: tuple[str, Answer] | None) -> bool:
        room = self._state.snapshot
        is_elsewhere = (
            self.relay.is_in_use and leases.is_held(room) and not self.teller.has_played(room.fence)
        )
        if is_elsewhere:
            await self.relay.order(room.id, room.fence, decision)
        return is_elsewhere

    def _has_readers(self) -> bool:
        return self.is_watched or self.relay.is_watched_elsewhere(self.room)

    def _is_behind(self) -> bool:
        writes, was_held = self._seen
        is_newer = (
            writes != self._state.outside_writes and self._state.snapshot.version > self.follower.version
        )
        return self.follower.fence is None and (is_newer or was_held != self.is_held_elsewhere)

    def _mark_seen(self) -> None:
        room, follower = self._state.snapshot, self.follower
        self._seen = self._state.outside_writes, self.is_held_elsewhere
        follower.version = max(follower.version, room.version)
        follower.newest_fence = max(follower.newest_fence, room.fence)

    def _hear(self, event: Event) -> None:
        if isinstance(event, events.RoomChanged):
            self._start_afresh()
            self.teller.tell_of_change()
            return
        if not isinstance(event, events.Notice | events.LineCorrected):
            self.follower.leave()
        self.catch_up()
        self.teller.tell(event)
        self._pass_on(event)

    def _pass_on(self, event: Event) -> None:
        self.now.hear(event)
        self._count += 1
        self._log.append(replace(event, number=self._count))
        for reader in self._readers:
            reader.offer(self._log[-1])
        if isinstance(event, events.RoundFinished):
            self._state.can_ask = self._has_readers()
            self.is_held_elsewhere, self._seen = False, (self._seen[0], False)

    def _start_afresh(self) -> None:
        self._mark_seen()
        self._count += 1
        self._log.clear()  # It may hold words that have just been erased.
        self.teller.retell()
        for reader in self._readers:
            reader.offer(None)

    def _since(self, last_id: str) -> list[Event] | None:
        epoch, _, number = last_id.partition("-")
        if epoch != self._epoch or not (number.isdecimal() and len(number) < 19):
            return None
        start = len(self._log) - (self._count - int(number))
        return list(islice(self._log, start, None)) if 0 <= start <= len(self._log) else None
