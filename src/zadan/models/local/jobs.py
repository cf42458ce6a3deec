"""The order in which a loaded model works: replies first, and background work when all is quiet."""

import threading
import time

from zadan.models.local.wire import Cancel, Forget, Generate

# The replies of one round follow each other closely, and background work should not slip in between.
_QUIET_SECONDS = 0.5


class Jobs[Job]:
    """The jobs that are waiting or running, by number."""

    def __init__(self) -> None:
        self._jobs: dict[int, Job] = {}
        self._changed = threading.Condition()
        self._quiet_at = 0.0
        self._closed = False

    def put(self, number: int, job: Job | Cancel) -> None:
        with self._changed:
            if isinstance(job, Cancel):
                self._jobs.pop(number, None)
            else:
                self._jobs[number] = job
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._jobs = {number: job for number, job in self._jobs.items() if isinstance(job, Forget)}
            self._changed.notify()

    def next(self) -> tuple[int, Job] | None:
        with self._changed:
            while self._jobs or not self._closed:
                number, pause = self._first(), self._quiet_at - time.monotonic()
                if number is not None and (pause <= 0 or not _is_background(self._jobs[number])):
                    return number, self._jobs[number]
                self._changed.wait(None if number is None else pause)
            return None

    def is_due(self, number: int) -> bool:
        """False once the job is cancelled or must give way."""
        with self._changed:
            return self._first() == number

    def end(self, number: int, job: Job) -> None:
        self.put(number, Cancel())
        if isinstance(job, Generate) and not job.background:
            self._quiet_at = time.monotonic() + _QUIET_SECONDS

    def _first(self) -> int | None:
        return min(self._jobs, key=lambda number: _is_background(self._jobs[number]), default=None)


def _is_background(job: object) -> bool:
    return isinstance(job, Generate) and job.background
