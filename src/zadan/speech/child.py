"""Giving a job to the speech models' child process."""

import asyncio
import threading
from contextlib import aclosing

from zadan.models.local.child import Child
from zadan.models.local.wire import Made
from zadan.speech.jobs import Job
from zadan.values.events import Notice, Report


class Speech:
    """Its process starts at the first job, keeps its models loaded, and starts again if it has died."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._starting = threading.Lock()

    async def ask(self, job: Job, report: Report) -> bytes:
        child = await asyncio.to_thread(self._living_child)
        async with aclosing(child.ask(job)) as replies:
            async for reply in replies:
                if isinstance(reply, Notice):
                    report(reply)
        assert isinstance(reply, Made)
        return reply.data

    def _living_child(self) -> Child:
        with self._starting:
            if not (self._child and self._child.alive):
                self._child = Child("zadan.speech.worker")
            return self._child
