"""From the bytes of a response to the pieces of a reply, in the ways that all APIs share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal

from zadan.models.failures import BROKEN, UNUSABLE, Failure
from zadan.models.sieve import Sieve
from zadan.values.messages import Usage
from zadan.values.model import Chunk, Finish
from zadan.values.prompt import ToolCall

MAX_BYTES = 64 << 20  # Twice what a reply of 100,000 tokens takes.
MAX_LINE_BYTES = 4 << 20

_REASONS: dict[str | None, Literal["length", "refusal"]] = {
    "length": "length",
    "model_length": "length",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "model_context_window_exceeded": "length",
    "content_filter": "refusal",
    "refusal": "refusal",
}


class Events:
    """Splits server-sent events. A body that has none, such as plain JSON, counts as one."""

    def __init__(self) -> None:
        self.streamed = False
        self._size = 0
        self._unfinished = bytearray()
        self._data: list[bytes] = []
        self._other: list[bytes] = []

    def feed(self, data: bytes) -> list[bytes]:
        """Give the data of the events that these bytes complete. No bytes means the end."""
        self._size += len(data)
        self._unfinished += data or b"\n\n"
        if self._size > MAX_BYTES or len(self._unfinished) > MAX_LINE_BYTES:
            raise Failure(UNUSABLE, "its answer is far larger than any reply")
        if data and b"\n" not in data:
            return []
        *lines, rest = bytes(self._unfinished).removeprefix(b"\xef\xbb\xbf").split(b"\n")
        self._unfinished[:] = rest
        events = []
        for line in lines:
            if line.startswith(b"data:"):
                self.streamed = True
                self._data.append(line[5:])
            elif not line or line == b"\r":
                events.append(b"\n".join(self._data).strip())
                self._data.clear()
            elif not self.streamed and not line.startswith((b":", b"event:", b"id:", b"retry:")):
                self._other.append(line)
        return [event for event in events if event] if data or self.streamed else [b"".join(self._other)]


class Reader(ABC):
    """Reads one response. An API's subclass reads each event, and notes how the reply ends."""

    def __init__(self, stops: tuple[str, ...] = ()) -> None:
        self.closed = False  # There is nothing more to read.
        self.reason: str | None = None  # In the server's words. Without one, the reply is not whole.
        self.usage: Usage | None = None
        self.reasoned = False
        self._failure: Failure | None = None
        self._events, self._sieve = Events(), Sieve(stops)

    @abstractmethod
    def read(self, event: bytes) -> str:
        """Give the text that an event adds to the answer, or raise the `Failure` that it reports."""

    def calls(self) -> tuple[tuple[ToolCall, ...], Any]:
        """Give the tool calls, and whatever must go back with their results."""
        return (), None

    def feed(self, data: bytes) -> list[Chunk]:
        """Take one read from the network, which is empty at the end, and give its text in one piece."""
        pieces = []
        try:
            for event in filter(None, self._events.feed(data)):
                pieces.append(self.read(event))
                if self.closed:
                    break
        except Failure as failure:
            self._failure = failure
        except ValueError, RecursionError:
            if not self._events.streamed:
                self._failure = Failure(UNUSABLE, "it does not answer like a model server")
            elif data:
                self._failure = Failure(BROKEN, "part of it could not be read")
        chunks = self._sieve.feed("".join(pieces))
        if self._sieve.stopped:
            self.reason, self._failure = "stop", None
        if not data or self._failure or self._sieve.stopped:
            self.closed = True
        return chunks

    def ending(self) -> Iterator[Chunk]:
        if self._failure:
            raise self._failure
        if self.reason is None or self.reason == "error":
            raise Failure(BROKEN, "the stream ended before the reply did")
        if rest := self._sieve.flush():
            yield rest
        self.reasoned |= self._sieve.reasoned
        yield Finish(_REASONS.get(self.reason, "stop"), self.usage, *self.calls())
