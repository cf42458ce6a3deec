"""A child process that any thread or event loop can give jobs to."""

import asyncio
import atexit
import itertools
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

import msgspec

from zadan.models.local.wire import EVERYONE, Cancel, Failed, Reply, Tagged, encode
from zadan.values.errors import ContextOverflow, InvalidInput, ModelError, ZadanError
from zadan.values.events import Notice

_EXIT_WAIT_SECONDS = 2
_ENVIRONMENT = {
    # llama.cpp's threads spin while they wait for each other. At OpenMP's default of 300,000 turns, one
    # other busy program slows the model down tenfold or more.
    "GOMP_SPINCOUNT": "3000",
    # Unasked, ONNX Runtime reports its use to Microsoft, and the hub's client describes this computer.
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


class Child:
    def __init__(self, module: str, *arguments: str, after_exit: Callable[[], None] = lambda: None) -> None:
        self._after_exit = after_exit
        self._process = _start(module, arguments)
        self._numbers = itertools.count(1)
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._listeners: dict[int, Callable[[Reply], object]] = {}
        self._log: deque[bytes] = deque(maxlen=20)
        self._death: Failed | None = None
        self._logger = _spawn(self._log.extend, self._process.stderr)
        _spawn(self._write, self._process.stdin)
        _spawn(self._read, self._process.stdout)
        atexit.register(self._close_and_wait)

    @property
    def alive(self) -> bool:
        return self._death is None and self._process.poll() is None

    async def ask(self, job: Tagged) -> AsyncGenerator[Reply]:
        """Yield the job's replies. Closing the generator cancels the job."""
        loop, replies, number = asyncio.get_running_loop(), asyncio.Queue[Reply](), next(self._numbers)
        self._listeners[number] = lambda reply: loop.call_soon_threadsafe(replies.put_nowait, reply)
        try:
            self.tell(job, number)
            reply = self._death or await replies.get()
            while isinstance(reply, str | Notice):
                yield reply
                reply = await replies.get()
            if isinstance(reply, Failed):
                raise _error(reply)
            yield reply
        finally:
            del self._listeners[number]
            self.tell(Cancel(), number)

    def tell(self, job: Tagged, number: int | None = None) -> None:
        self._outbox.put(encode(number or next(self._numbers), job))

    def close(self) -> None:
        """End the child's input, upon which it tidies up and exits."""
        self._outbox.put(b"")

    def _close_and_wait(self) -> None:
        self.close()
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            self._process.wait(_EXIT_WAIT_SECONDS)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while line := self._outbox.get():
                pipe.write(line)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        decoder = msgspec.json.Decoder(tuple[int, Reply])
        with pipe, suppress(msgspec.DecodeError):  # A child that dies may leave half a line.
            for line in pipe:
                number, reply = decoder.decode(line)
                if number == EVERYONE and isinstance(reply, Failed):
                    self._death = reply
                self._deliver(number, reply)
        self.close()
        explanation = self._explain_death()
        self._after_exit()
        self._death = self._death or explanation
        atexit.unregister(self._close_and_wait)
        for number in list(self._listeners):
            self._deliver(number, self._death)

    def _deliver(self, number: int, reply: Reply) -> None:
        if listener := self._listeners.get(number):
            with suppress(RuntimeError):  # Its event loop has closed.
                listener(reply)

    def _explain_death(self) -> Failed:
        status = self._process.wait()
        self._logger.join()
        assert self._process.stderr
        self._process.stderr.close()
        log = [line.decode(errors="replace").strip() for line in self._log if line.strip()]
        # llama.cpp names the cause first and then reports the failure at every level above it.
        causes = [
            line.partition("error loading model: ")[2] for line in log if "error loading model: " in line
        ]
        if causes:
            return Failed(f"llama.cpp can't load this model: {causes[0]}. Fetch it again, or choose another.")
        cause = log[-1] if log and status > 0 else f"exit status {status}"
        return Failed(f"The model stopped ({cause}). Try again, or use a smaller one if memory is short.")


def _error(failed: Failed) -> ZadanError:
    if failed.window:
        return ContextOverflow(failed.text, failed.window)
    return InvalidInput(failed.text) if failed.is_bad_input else ModelError(failed.text)


def _start(module: str, arguments: tuple[str, ...]) -> subprocess.Popen[bytes]:
    # -P keeps the working folder off the child's path. In a group of its own, it never sees Ctrl-C.
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**_ENVIRONMENT, **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except OSError as error:
        raise ModelError(f"Can't start the model's process: {error.strerror}. Try again.") from error


def _spawn(work: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> threading.Thread:
    thread = threading.Thread(target=work, args=[pipe], daemon=True, name="zadan-local")
    thread.start()
    return thread
