"""The `Model` that the engine sees. It hands the work to child processes."""

import asyncio
import os
import shutil
import tempfile
import threading
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path

from zadan.models.local import shelf
from zadan.models.local.child import Child
from zadan.models.local.request import job_for
from zadan.models.local.wire import Fetched, Finished, Forget, Loaded, Prepare
from zadan.values.errors import InvalidInput, ModelError, StoreError
from zadan.values.events import Notice, Report
from zadan.values.model import Abilities, Chunk, Request

WINDOW = 8192

_workers: dict[Path, Child] = {}
_workers_lock = threading.Lock()


class LocalModel:
    def __init__(self, name: str, threads: int | None) -> None:
        self._name = shelf.full_name(name)
        self._threads = threads or _threads_setting()
        self._worker: Child | None = None
        self.spec = f"local:{self._name}"
        self.abilities = Abilities(window=WINDOW, calls_tools=False)

    async def prepare(self, report: Report) -> None:
        await self._ready_worker(report)

    async def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        worker = await self._ready_worker(lambda notice: None)
        async with aclosing(worker.ask(job_for(request))) as replies:
            async for reply in replies:
                assert isinstance(reply, str | Finished)
                yield reply if isinstance(reply, str) else reply.finish

    async def _ready_worker(self, report: Report) -> Child:
        if self._worker and self._worker.alive:
            return self._worker
        path = await asyncio.to_thread(shelf.find, self._name) or await _fetch(self._name, report)
        worker = await asyncio.to_thread(_worker_for, path, self._threads)
        [loaded] = [reply async for reply in worker.ask(Prepare())]
        assert isinstance(loaded, Loaded)
        self._worker, self.abilities = worker, Abilities(window=loaded.window, calls_tools=False)
        return worker


def erase_saved_prompts(cache_key: str) -> None:
    """Erase what the model has kept of a room's prompts, on disk and in this process's loaded models."""
    folder = shelf.prompts_folder(cache_key)
    for worker in list(_workers.values()):
        worker.tell(Forget(str(folder)))
    try:
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
    except OSError as error:
        raise StoreError(f"Can't erase {folder}: {error.strerror}. Delete that folder yourself.") from error


async def _fetch(name: str, report: Report) -> Path:
    fetcher = Child("zadan.models.local.fetch", name)
    try:
        async for reply in fetcher.ask(Prepare()):
            if isinstance(reply, Notice):
                report(reply)
    finally:
        fetcher.close()
    assert isinstance(reply, Fetched)
    return Path(reply.path)


def _worker_for(path: Path, threads: int) -> Child:
    key = path.resolve()
    with _workers_lock:
        if key not in _workers or not _workers[key].alive:
            _workers[key] = _start_worker(path, threads)
        return _workers[key]


def _start_worker(path: Path, threads: int) -> Child:
    try:
        scratch = tempfile.mkdtemp(prefix="zadan-")
    except OSError as error:
        raise ModelError(f"Can't make a temporary folder: {error}. Check the disk's free space.") from error
    # The worker removes the folder itself, unless it crashes.
    tidy = partial(shutil.rmtree, scratch, ignore_errors=True)
    return Child("zadan.models.local.worker", str(path), str(WINDOW), str(threads), scratch, after_exit=tidy)


def _threads_setting() -> int:
    """Zero leaves the choice to the worker."""
    setting = os.environ.get("ZADAN_THREADS", "").strip()
    if setting and not (setting.isdecimal() and len(setting) < 4 and int(setting)):
        raise InvalidInput(f"ZADAN_THREADS is {setting!r}. Use a whole number from 1 to 999, or unset it.")
    return int(setting or 0)
