"""The child process that holds one loaded model and runs one job at a time."""

import os
import shutil
import sys
import threading
from pathlib import Path
from typing import Any, NoReturn

from zadan.models.local.bookmark import Bookmark
from zadan.models.local.dialect import restore
from zadan.models.local.jobs import Jobs
from zadan.models.local.llama import Llama
from zadan.models.local.saved import SavedPrompts
from zadan.models.local.shelf import stamp
from zadan.models.local.wire import (
    EVERYONE,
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

_Written = tuple[str, Finish | None]  # There is no finish if the job was stopped.


class Worker:
    def __init__(self, parent: Parent, jobs: Jobs[Job], llama: Llama, saved: SavedPrompts) -> None:
        self._parent, self._jobs, self._llama, self._saved = parent, jobs, llama, saved
        self._bookmark = Bookmark(llama)

    def run(self) -> None:
        while due := self._jobs.next():
            try:
                if self._do(*due):
                    self._jobs.end(*due)
            except ModelError as error:
                window = error.window if isinstance(error, ContextOverflow) else None
                self._parent.send(due[0], Failed(str(error), window))
                self._jobs.end(*due)
        self._bookmark.go_back()
        self._saved.save()

    def _do(self, number: int, job: Job) -> bool:
        """Return False if the job gave way, and is to be done again."""
        if isinstance(job, Generate):
            return self._generate(number, job) or not job.background
        if isinstance(job, Forget):
            self._bookmark.go_back()
            self._saved.forget(Path(job.folder))
        else:
            self._parent.send(number, Loaded(self._llama.window))
        return True

    def _generate(self, number: int, job: Generate) -> bool:
        prompt = self._llama.render(job.messages, job.prefill)
        folder = Path(job.folder) if job.folder else None
        if job.background or "json_schema" in job.options:
            text, finish = self._write_aside(number, job, prompt, folder)
        else:
            text, finish = self._write_chat(number, job, prompt, folder)
        if finish and job.background and text:  # Held back until now, since the job might have given way.
            self._parent.send(number, text)
        if finish:
            self._parent.send(number, Finished(finish))
        elif self._jobs.is_due(number) and not job.background:
            raise ModelError("The embedded model stopped in mid-reply. Try again.")
        return finish is not None

    def _write_chat(self, number: int, job: Generate, prompt: str, folder: Path | None) -> _Written:
        self._bookmark.go_back()
        if folder:
            self._saved.restore(folder)
            self._saved.begin(folder)
        text, finish = self._write(number, job, prompt)
        self._bookmark.note(prompt + text)
        if folder:
            self._saved.note(folder, prompt + text)
        return text, finish

    def _write_aside(self, number: int, job: Generate, prompt: str, folder: Path | None) -> _Written:
        self._bookmark.guard_against(prompt)
        if folder:
            self._saved.restore(folder)
        return self._write(number, job, prompt)

    def _write(self, number: int, job: Generate, prompt: str) -> _Written:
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


def main(path: Path, window: int, threads: int, scratch: Path) -> NoReturn:
    parent, jobs, loaded = Parent(), Jobs[Job](), threading.Event()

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
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
