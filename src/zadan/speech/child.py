"""A child process that does one job at a time. Each job and each reply is a line of JSON."""

import asyncio
import atexit
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec

from zadan.models.local.progress import Report
from zadan.values.errors import InvalidInput, ModelError
from zadan.values.events import Notice


class _Tagged(msgspec.Struct, frozen=True, tag=True):
    pass


class Check(_Tagged, frozen=True):
    """Refuse a recording that is silent, too long or damaged."""

    recording: bytes


class Transcribe(_Tagged, frozen=True):
    recording: bytes
    model: str
    language: str | None
    threads: int | None


class Speak(_Tagged, frozen=True):
    text: str
    voice: str
    threads: int | None


class Done(_Tagged, frozen=True):
    result: bytes


class Failed(_Tagged, frozen=True):
    text: str
    is_bad_input: bool = False


Job = Check | Transcribe | Speak
Reply = Notice | Done | Failed


class Child:
    """It starts at the first job and keeps its models loaded. Cancelling a job that has begun ends it."""

    def __init__(self) -> None:
        self._queue = ThreadPoolExecutor(1, "zadan-speech")
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._end)

    async def ask(self, job: Job, report: Report) -> bytes:
        loop = asyncio.get_running_loop()

        def relay(notice: Notice) -> None:
            loop.call_soon_threadsafe(report, notice)

        exchange = self._queue.submit(self._exchange, job, relay)
        try:
            reply = await asyncio.wrap_future(exchange)
        except asyncio.CancelledError:
            if exchange.running() and (process := self._process):
                process.kill()
            raise
        if isinstance(reply, Failed):
            raise InvalidInput(reply.text) if reply.is_bad_input else ModelError(reply.text)
        return reply.result

    def _exchange(self, job: Job, report: Report) -> Done | Failed:
        if not self._process or self._process.poll() is not None:
            self._end()
            self._process = _start()
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, msgspec.DecodeError):  # A child that dies may leave half a line.
            self._process.stdin.write(msgspec.json.encode(job) + b"\n")
            self._process.stdin.flush()
            for line in self._process.stdout:
                reply: Reply = msgspec.json.decode(line, type=Reply)
                if not isinstance(reply, Notice):
                    return reply
                report(reply)
        self._end()
        return Failed("The speech model stopped. Try again, or use a smaller one if memory is short.")

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    # -P keeps the working folder off the child's path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "zadan.speech.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
