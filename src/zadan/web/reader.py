"""One reader's place in a room's events."""

import asyncio

from zadan.values.events import Event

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
