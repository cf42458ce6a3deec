"""Keeping reasoning, and whatever follows a stop sequence, out of streamed text."""

from typing import Literal

from zadan.values.model import Chunk, Restart

OPEN, CLOSE = "<think>", "</think>"


class Sieve:
    """Gives the same text however it is cut into pieces, and holds back only what may start a mark."""

    def __init__(self, stops: tuple[str, ...] = ()) -> None:
        self.stopped = self.reasoned = False
        self._stops = stops
        self._state: Literal["start", "thinking", "after", "answer"] = "start"
        # A chat template may have opened the reasoning itself, so that only its end shows. But a reply
        # that has shown the opening tag, or quotes the closing one, is just talking about them.
        self._tags: tuple[str, ...] = (OPEN, f"`{CLOSE}", CLOSE)
        self._held = ""
        self._shown = False

    def feed(self, text: str) -> list[Chunk]:
        self._held += text
        if self._state != "answer" and not self._reach_answer():
            return []
        marks = self._stops + self._tags
        found = [(at, mark) for mark in marks if (at := self._held.find(mark)) >= 0]
        if not found:
            return self._release(len(self._held) - _unfinished(self._held, marks))
        at, mark = min(found)
        if mark in self._stops:
            self.stopped, self._held = True, self._held[:at]
            return self._release(at)
        self._tags = ()
        if mark != CLOSE:
            return self.feed("")
        self._state = "thinking"
        return [Restart(), *self.feed("")] if self._shown else self.feed("")

    def flush(self) -> str:
        return "" if self._state == "thinking" else self._held

    def _reach_answer(self) -> bool:
        if self._state == "start":
            start = self._held.lstrip()
            if start.startswith(OPEN):
                self._state, self._tags = "thinking", ()
            elif OPEN.startswith(start) and len(self._held) < 1000:
                return False
        if self._state == "thinking":
            self.reasoned = True
            _, closed, answer = self._held.partition(CLOSE)
            if not closed:
                self._held = self._held[-len(CLOSE) :]
                return False
            self._state, self._held = "after", answer
        if self._state == "after":
            self._held = self._held.lstrip()
            if not self._held:
                return False
        self._state = "answer"
        return True

    def _release(self, length: int) -> list[Chunk]:
        text, self._held = self._held[:length], self._held[length:]
        self._shown |= bool(text)
        return [text] if text else []


def _unfinished(text: str, marks: tuple[str, ...]) -> int:
    """Measure the longest ending of `text` that begins a mark."""
    longest = 0
    for mark in marks:
        at = text.find(mark[0], -len(mark))
        while at >= 0 and not mark.startswith(text[at:]):
            at = text.find(mark[0], at + 1)
        if at >= 0:
            longest = max(longest, len(text) - at)
    return longest
