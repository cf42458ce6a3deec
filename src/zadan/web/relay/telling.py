"""Telling other servers what happens in a room here."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from zadan.engine.lease import lease_of
from zadan.engine.state import RoomState
from zadan.values import events
from zadan.values.events import Event
from zadan.web.in_progress import InProgress
from zadan.web.relay.packets import News, SoFar

if TYPE_CHECKING:
    from zadan.web.relay import Relay


class Teller:
    def __init__(self, relay: Relay, state: RoomState, now: InProgress) -> None:
        self._relay, self._state, self._now, self._room = relay, state, now, state.snapshot.id
        self._fence: int | None = None  # Of the round that is being told.
        self._last_fence: int | None = None
        self._last_id = 0

    def is_playing(self, fence: int) -> bool:
        lease = lease_of(self._state)
        return lease is not None and lease.taken.fence == fence

    def has_played(self, fence: int) -> bool:
        return self.is_playing(fence) or fence == self._last_fence

    def tell(self, event: Event) -> None:
        """Call this before `now` hears the event."""
        if self._fence is None and (lease := lease_of(self._state)):
            self._fence = self._last_fence = lease.taken.fence
            self._last_id = lease.taken.last_id
            self._send(SoFar(self._room, self._fence, self._last_id, [], after=lease.taken.version - 1))
        if isinstance(event, events.MessageAdded | events.MessageStarted):
            self._last_id = max(self._last_id, event.message.id)
            # Readers fetch pictures by their address.
            pictures = tuple(replace(picture, data=b"") for picture in event.message.pictures)
            event = replace(event, message=replace(event.message, pictures=pictures))
        self._send(News(self._room, self._fence, self._state.snapshot.version, event))
        if isinstance(event, events.RoundFinished):
            self._fence = None

    def tell_of_change(self) -> None:
        if self._fence is None:  # In a round, `retell` does it.
            self._send(News(self._room, None, self._state.snapshot.version, events.RoomChanged()))

    def retell(self, to: str | None = None) -> None:
        """Say how any round stands: to a server that has just begun to watch, or else to all."""
        if self._fence is None:
            return
        now, reply = self._now, self._now.reply
        so_far: list[Event] = []
        if reply:
            so_far += [events.MessageStarted(replace(reply, text="")), events.TextDelta(reply.id, reply.text)]
        so_far += [*now.calls.values(), *now.questions.values(), *filter(None, [now.progress])]
        self._send(SoFar(self._room, self._fence, self._last_id, so_far, to=to))

    def _send(self, item: News | SoFar) -> None:
        if self._relay.is_watched_elsewhere(self._room):
            self._relay.link.send(item)
