"""Keeping a streamed reply to its speaker's own line."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from zadan.decisions.addressees.names import plain, script, spellings, tidy

_HEAD = 240  # A line's start is judged on this many letters at most, so no more are ever held back.
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_THOUGHT_STARTS = ("<think>", "<thinking>")
_THOUGHT_ENDS = ("</think>", "</thinking>")

_UNSTORABLE = dict.fromkeys([0, *range(0xD800, 0xE000)])
_PLAIN_RUN = re.compile(r"[^\n<]+")
_LEAD = re.compile(r"[\s#*_\[【]*")
_CUE_END = r"(?: answers| whispers|、日本語で|, 한국어로)[^\]]{0,40}\]"
_DATE_IN_PARENTHESES = r"\((?:\w+day )?\d\d? \w+ \d{4}(?:, [\w/+-]+)?\)"
_ASIDE = r"[(（][^()（）]{0,40}"
_LABEL_END = re.compile(rf"[*_\]】]* ?(?:{_ASIDE}[)）][*_]* ?)?[:：]|】|\] (?=[^\s(（:：])|(?=「)")
_LABEL_SO_FAR = re.compile(rf"[*_\]】]* ?(?:{_ASIDE}(?:[)）][*_]* ?)?)?(?:[:：][*_]*)?")


class _State(Enum):
    LINE_START = auto()
    IN_LINE = auto()
    THINKING = auto()


class OwnLine:
    """Filter a reply as it streams: no name labels, stage cues or reasoning, and nobody else's line.

    `own` and `others` are names and aliases. The result is the same however the reply is split.
    """

    def __init__(self, own: Sequence[str], others: Sequence[str]) -> None:
        self.ended = False  # The model has gone on to somebody else's line.
        self._is_own = _labels(tuple(own), tuple(others))
        self._state = self._after_thought = _State.LINE_START
        self._undecided = ""
        self._shown: list[str] = []
        self._spaces: list[str] = []  # Shown only once more text follows.
        self._started = False
        self._skipping = False  # The reply opened with somebody else's line.
        self._after_label = False
        self._last = ""
        self._fence = ""

    def feed(self, piece: str) -> str:
        """Take the next piece of the reply, and return the text that is now safe to show."""
        return self._run(piece.translate(_UNSTORABLE), final=False)

    def finish(self) -> str:
        """Return what was held back, now that nothing follows it."""
        return self._run("", final=True)

    def _run(self, piece: str, *, final: bool) -> str:
        text, at = self._undecided + piece, 0
        while at < len(text) and not self.ended and (moved := self._step(text, at, final)) is not None:
            at = moved
        self._undecided = "" if self.ended else text[at:]
        shown, self._shown = "".join(self._shown), []
        return shown

    def _step(self, text: str, at: int, final: bool) -> int | None:
        """Deal with the text at `at` and return where to go on, or None if that takes more text."""
        if self._state is _State.IN_LINE:
            return self._in_line(text, at, final)
        if self._state is _State.THINKING:
            return self._in_thought(text, at, final)
        if text[at].isspace() and (self._after_label or not self._started):
            return at + 1
        head, newline, _ = text[at : at + _HEAD].partition("\n")
        used = self._line_start(head, whole=final or bool(newline) or len(head) == _HEAD)
        return None if used is None else at + used

    def _line_start(self, head: str, *, whole: bool) -> int | None:
        if not whole and self._may_be_special(head):
            return None
        self._after_label = False
        if not self._fence:
            if self._is_cue(head):
                self.ended = self._started
                self._skipping &= not self._is_own.get(self._name_in(head.strip()[1:]))
                return len(head)
            if label := self._label(head) or self._opening_cue(head):
                is_own, length = label
                self.ended = self._started and not is_own
                self._skipping, self._after_label = not is_own, is_own
                self._state = _State.LINE_START if is_own else _State.IN_LINE
                return length
        self._follow_fence(head.strip())
        self._state = _State.IN_LINE
        return 0

    def _in_line(self, text: str, at: int, final: bool) -> int | None:
        if text[at] == "<" and not self._fence and self._last != "`":
            tag = _tag_at(text, at, _THOUGHT_STARTS + _THOUGHT_ENDS, final)
            if tag is None:
                return None
            if tag:
                opens_line = self._last == "\n" or not (self._started or self._skipping)
                self._after_thought = _State.LINE_START if opens_line else _State.IN_LINE
                self._after_label = opens_line
                self._state = _State.THINKING if tag in _THOUGHT_STARTS else self._after_thought
                return at + len(tag)
        run = found[0] if (found := _PLAIN_RUN.match(text, at)) else text[at]
        self._show(run)
        if run == "\n":
            self._state = _State.LINE_START
        return at + len(run)

    def _in_thought(self, text: str, at: int, final: bool) -> int | None:
        if text[at] != "<":
            return found if (found := text.find("<", at)) >= 0 else len(text)
        tag = _tag_at(text, at, _THOUGHT_ENDS, final)
        if tag:
            self._state = self._after_thought
        return None if tag is None else at + (len(tag) or 1)

    def _show(self, text: str) -> None:
        self._last = text[-1]
        if self._skipping:
            return
        if words := text.rstrip():
            self._shown += [*self._spaces, words]
            self._spaces, self._started = [], True
        if spaces := text[len(words) :]:
            self._spaces.append(spaces)

    def _may_be_special(self, head: str) -> bool:
        """Tell whether more text could make this a fence, a label or a cue."""
        bare = head.lstrip()
        if any(mark.startswith(bare[:3]) for mark in ("```", "~~~")):
            return True
        if self._fence:
            return False
        if bare.startswith("(") and not bare.partition(")")[2].strip():
            return True
        rest = head[_lead(head) :]
        names = (*self._is_own, *_WEEKDAYS) if bare.startswith("[") else self._is_own
        typed = _key(rest)
        if any(name.startswith(typed) for name in names):
            return True
        if bare.startswith("[") and typed.startswith(tuple(names)) and not bare.partition("]")[2].strip():
            return True
        name = self._name_in(rest)
        if name and not self._is_own[name] and _LABEL_END.match(rest, len(name)):
            return False
        return bool(name and _LABEL_SO_FAR.fullmatch(rest, len(name)))

    def _is_cue(self, head: str) -> bool:
        if head.lstrip().startswith("(") and re.fullmatch(_DATE_IN_PARENTHESES, head.strip()):
            return True
        inside, bracket, outside = head.strip().partition("]")
        if not (inside.startswith("[") and bracket) or outside:
            return False
        return bool(self._name_in(inside[1:])) or _key(inside[1:]).startswith(_WEEKDAYS)

    def _opening_cue(self, head: str) -> tuple[bool, int] | None:
        """Read a cue with words after it, "[John answers.] Tea?", as a label."""
        start = _lead(head)
        name = self._name_in(head[start:]) if "[" in head[:start] else ""
        end = re.match(_CUE_END, head[start + len(name) :]) if name else None
        return (self._is_own[name], start + len(name) + end.end()) if end else None

    def _label(self, head: str) -> tuple[bool, int] | None:
        """If the line opens with a label, give whether it is the speaker's own, and its length."""
        start = _lead(head)
        name = self._name_in(head[start:])
        if not name or not (end := _LABEL_END.match(head, start + len(name))):
            return None
        # "**John:**" closes its emphasis after the colon, but in "John:*smiles*" the star opens an action.
        unclosed = sum(head.count(mark, 0, start) - end[0].count(mark) for mark in "*_")
        closers = head[end.end() : end.end() + max(0, unclosed)]
        return self._is_own[name], end.end() + len(closers) - len(closers.lstrip("*_"))

    def _name_in(self, text: str) -> str:
        """Find the longest name that a text starts with."""
        typed = _key(text)
        for name in self._is_own:
            runs_on = script(typed[len(name) : len(name) + 1]) == script(name[-1]) in ("alphabet", "kanji")
            if typed.startswith(name) and not runs_on:
                return name
        return ""

    def _follow_fence(self, line: str) -> None:
        if not line.startswith(("```", "~~~")):
            return
        info = line.lstrip(line[0])
        if not self._fence and line[0] not in info:
            self._fence = line[: len(line) - len(info)]
        elif self._fence and line.startswith(self._fence) and not info:
            self._fence = ""


@lru_cache(maxsize=64)
def _labels(own: tuple[str, ...], others: tuple[str, ...]) -> dict[str, bool]:
    """Map each way to write a name to whether it is the speaker's, longest first."""
    places = spellings([others, own])
    return {name: bool(places[name]) for name in sorted(places, key=len, reverse=True)}


def _key(text: str) -> str:
    # Letter by letter, so that a place in the key is the same place in the text.
    return plain(text if text.isascii() else "".join(tidy(letter)[0] for letter in text[:_HEAD]))


def _lead(head: str) -> int:
    lead = _LEAD.match(head)
    return lead.end() if lead else 0


def _tag_at(text: str, at: int, tags: Sequence[str], final: bool) -> str | None:
    """Give the tag that stands at `at`, "" if none does, or None if it is too soon to tell."""
    ahead = text[at : at + max(map(len, tags))].lower()
    tag = next((each for each in tags if ahead.startswith(each)), "")
    return None if not tag and not final and any(each.startswith(ahead) for each in tags) else tag
