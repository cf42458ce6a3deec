"""What zadan and its child processes say to each other: a line of JSON for each job and each reply."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from zadan.values.events import Notice
from zadan.values.model import Finish

EVERYONE = 0  # In place of a job's number: the child can't go on.


class Tagged(msgspec.Struct, frozen=True, tag=True):
    """A job or a reply, which names its own kind."""


class Prepare(Tagged, frozen=True):
    """Fetch or load the model."""


class Generate(Tagged, frozen=True):
    messages: list[dict[str, str]]
    prefill: str
    options: dict[str, Any]  # In llama.cpp's own terms.
    background: bool
    folder: str | None  # Where its room's prompt is saved.


class Cancel(Tagged, frozen=True):
    """Stop the job that has the same number."""


class Forget(Tagged, frozen=True):
    folder: str


class Fetched(Tagged, frozen=True):
    path: str


class Loaded(Tagged, frozen=True):
    window: int


class Finished(Tagged, frozen=True):
    finish: Finish


class Made(Tagged, frozen=True):
    """A speech model's text or sound."""

    data: bytes


class Failed(Tagged, frozen=True):
    text: str
    window: int | None = None  # Set if the prompt was too long.
    is_bad_input: bool = False


type Job = Prepare | Generate | Forget
type Reply = str | Notice | Fetched | Loaded | Finished | Made | Failed


def encode(number: int, message: Tagged | Reply) -> bytes:
    return msgspec.json.encode((number, message)) + b"\n"


class Parent:
    """A child's end of the pipes. The jobs end when the parent closes them, exits or is killed."""

    def __init__(self) -> None:
        self._replies = os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        os.dup2(2, 1)  # What a library prints must not pass for a reply.

    def jobs(self, kinds: Any = Job | Cancel) -> Iterator[tuple[int, Any]]:
        for line in sys.stdin.buffer:
            if line.endswith(b"\n"):
                yield msgspec.json.decode(line, type=tuple[int, kinds])

    def send(self, number: int, reply: Reply) -> None:
        with self._lock, suppress(OSError):
            self._replies.write(encode(number, reply))
            self._replies.flush()


def exit_within(seconds: float) -> None:
    """Make sure that a child ends, even if it is stuck in native code."""
    timer = threading.Timer(seconds, os._exit, [1])
    timer.daemon = True
    timer.start()
