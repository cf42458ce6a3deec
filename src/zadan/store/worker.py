"""Threads for blocking database calls.

The standard executor refuses work once the interpreter starts to exit, which is just when a script
that never closed its room has its last summary to save.
"""

import asyncio
import contextlib
import threading
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

_Jobs = SimpleQueue[tuple[Callable[[], Any], "asyncio.Future[Any]"] | None]


class Worker:
    """Runs jobs in the order given, on up to `threads` threads, which start as they are needed."""

    def __init__(self, threads: int = 1) -> None:
        self._jobs = _Jobs()
        self._unstarted = threading.Semaphore(threads)
        self._idle = threading.Semaphore(0)
        self.stop = weakref.finalize(self, self._jobs.put, None)
        self.stop.atexit = False

    async def run[T](self, job: Callable[[], T]) -> T:
        """Run `job`. A cancelled caller still waits for it, so that its next write cannot overtake."""
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((job, outcome))
        if not self._idle.acquire(blocking=False) and self._unstarted.acquire(blocking=False):
            shared = (self._jobs, self._idle)
            threading.Thread(target=_serve, args=shared, name="zadan-store", daemon=True).start()
        try:
            return await asyncio.shield(outcome)
        except asyncio.CancelledError:
            await asyncio.gather(outcome, return_exceptions=True)
            raise


def _serve(jobs: _Jobs, idle: threading.Semaphore) -> None:
    while entry := jobs.get():
        _run(*entry)
        del entry  # Or the last job would keep its database, and so this thread, alive.
        idle.release()
    jobs.put(None)  # For the next thread.


def _run(job: Callable[[], Any], outcome: asyncio.Future[Any]) -> None:
    settle: Callable[[Any], None]
    try:
        settle, value = outcome.set_result, job()
    except Exception as error:
        settle, value = outcome.set_exception, error
    with contextlib.suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
        outcome.get_loop().call_soon_threadsafe(lambda: None if outcome.done() else settle(value))
