"""The child process that holds one loaded model, and runs one job at a time with replies first."""

import os
import shutil
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, NoReturn

from zadan.models.local.dialect import restore
from zadan.models.local.llama import Llama
from zadan.models.local.saved import SavedPrompts
from zadan.models.local.shelf import stamp
from zadan.models.local.wire import (
    EVERYONE,
    Cancel,
    Failed,
    Finished,
    Forget,
    Generate,
    Job,
    Loaded,
    Parent,
    exit_within,
)
from zadan.values.errors import ContextOverflow, ModelError
from zadan.values.messages import Usage
from zadan.values.model import Finish

# The replies of one round follow each other closely, and background work should not slip in between.
_QUIET_SECONDS = 0.5


class Jobs:
    """The jobs that are waiting or running, by number."""

    def __init__(self) -> None:
        self._jobs: dict[int, Job] = {}
        self._changed = threading.Condition()
        self._quiet_at = 0.0
        self._closed = False

    def put(self, number: int, job: Job) -> None:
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


def _is_background(job: Job) -> bool:
    return isinstance(job, Generate) and job.background


class Worker:
    def __init__(self, parent: Parent, jobs: Jobs, llama: Llama, saved: SavedPrompts) -> None:
        self._parent, self._jobs, self._llama, self._saved = parent, jobs, llama, saved

    def run(self) -> None:
        while due := self._jobs.next():
            try:
                if self._do(*due):
                    self._jobs.end(*due)
            except ModelError as error:
                window = error.window if isinstance(error, ContextOverflow) else None
                self._parent.send(due[0], Failed(str(error), window))
                self._jobs.end(*due)
        self._saved.save()

    def _do(self, number: int, job: Job) -> bool:
        """Return False if the job gave way, and is to be done again."""
        if isinstance(job, Generate):
            return self._generate(number, job) or not job.background
        if isinstance(job, Forget):
            self._saved.forget(Path(job.folder))
        else:
            self._parent.send(number, Loaded(self._llama.window))
        return True

    def _generate(self, number: int, job: Generate) -> bool:
        prompt = self._llama.render(job.messages, job.prefill)
        folder = Path(job.folder) if job.folder else None
        is_chat = not job.background and "json_schema" not in job.options
        if folder:
            self._saved.restore(folder)
        if folder and is_chat:
            self._saved.begin(folder)
        text, finish = self._write(number, job, prompt)
        if folder and is_chat:
            self._saved.note(folder, prompt + text)
        if finish and job.background and text:  # Held back until now, since the job might have given way.
            self._parent.send(number, text)
        if finish:
            self._parent.send(number, Finished(finish))
        elif self._jobs.is_due(number) and not job.background:
            raise ModelError("The embedded model stopped in mid-reply. Try again.")
        return finish is not None

    def _write(self, number: int, job: Generate, prompt: str) -> tuple[str, Finish | None]:
        pieces: list[str] = []
        finish = None

        def receive(chunk: dict[str, Any]) -> bool:
            nonlocal finish
            finish = _finish(chunk)
            if piece := restore(chunk["choices"][0]["text"]):
                pieces.append(piece)
                if not job.background:
                    self._parent.send(number, piece)
            return finish is not None or not self._jobs.is_due(number)

        self._llama.complete(prompt, job.options, receive)
        return "".join(pieces), finish


def _finish(chunk: dict[str, Any]) -> Finish | None:
    if not (reason := chunk["choices"][0]["finish_reason"]):
        return None
    timings = chunk["timings"]
    usage = Usage(timings["cache_n"] + timings["prompt_n"], timings["predicted_n"], timings["cache_n"])
    return Finish("length" if reason == "length" else "stop", usage)


def main(path: Path, window: int, threads: int) -> NoReturn:
    parent, jobs, loaded = Parent(), Jobs(), threading.Event()
    scratch = Path(tempfile.mkdtemp(prefix="zadan-"))

    def leave(status: int) -> NoReturn:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(status)  # Unloading the model first would only take time.

    def listen() -> None:
        for number, job in parent.jobs():
            jobs.put(number, job)
        if not loaded.is_set():
            leave(0)
        exit_within(30)
        jobs.close()

    threading.Thread(target=listen, daemon=True).start()
    try:
        llama = Llama(path, window, threads, scratch)
        loaded.set()
        Worker(parent, jobs, llama, SavedPrompts(llama, stamp(path))).run()
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        if isinstance(error, ModelError):
            parent.send(EVERYONE, Failed(str(error)))
        leave(1)
    leave(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
