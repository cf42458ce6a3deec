"""A server that SIGTERM stops gently: it takes no new lines, and lets its rounds finish."""

import signal
import time
from types import FrameType

import uvicorn

from zadan.web.operations.front import Front
from zadan.web.operations.logs import log
from zadan.web.registry import Registry

DRAIN_SECONDS = 25  # Kubernetes waits 30 by default.


class DrainingServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, front: Front, registry: Registry) -> None:
        super().__init__(config)
        self._front, self._registry = front, registry
        self._deadline = 0.0

    def drain(self) -> None:
        """Begin to stop. Asked twice, it waits no longer."""
        self._deadline = time.monotonic() + (0 if self._front.is_draining else DRAIN_SECONDS)
        self._front.is_draining = True

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if sig == signal.SIGTERM:
            self.drain()
        else:
            super().handle_exit(sig, frame)

    async def on_tick(self, counter: int) -> bool:
        if self._front.is_draining and not self.should_exit:
            if self._registry.relay.peers:  # A proxy that is refused tries the next server.
                for listener in self.servers:
                    listener.close()
            busy = [room.rounds for room in self._registry if room.rounds.is_busy]
            if not (busy or self._front.changes_in_progress) or time.monotonic() >= self._deadline:
                log("drained", interrupted=len(busy))
                for rounds in busy:  # Now, while their readers can still be told.
                    rounds.stop()
                self.should_exit = True
        return await super().on_tick(counter)
