"""A chat template's own ways of marking who speaks: `Human: …`, or `<reply>…</reply>`."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from zadan.decisions.own_line import OwnLine
from zadan.decisions.prompting.quoting import quote
from zadan.decisions.prompting.script import Script
from zadan.values.messages import Message

_WORD = r"[^\s:：<]{1,40}+"
_LABEL = re.compile(rf"\s*+(?:<(\w{{1,40}})>|({_WORD}(?: {_WORD}){{0,2}}) ?[:：])\s*+")


class Label(Struct, frozen=True):
    name: str
    is_tag: bool = False

    @property
    def opener(self) -> str:
        return f"<{self.name}>" if self.is_tag else f"{self.name}: "

    @property
    def closer(self) -> str:
        return f"</{self.name}>" if self.is_tag else ""

    @property
    def names(self) -> list[str]:
        """What it is called at the start of a line, without marks such as `###`."""
        return [] if self.is_tag else [self.name.strip("#*_[] ") or self.name]

    def unwrap(self, line: str) -> str:
        return line.removeprefix(self.opener).removesuffix(self.closer)


def lone_label(line: str) -> Label | None:
    return _label(_LABEL.fullmatch(line))


def answering_label(text: str, asking: Label) -> Label | None:
    """Find who answers `asking` in a template's example dialogue."""
    labels = (_label(_LABEL.match(line)) for line in text.splitlines() if line.strip())
    return next(
        (this for last, this in pairwise(labels) if last == asking and this not in (None, last)), None
    )


def _label(found: re.Match[str] | None) -> Label | None:
    return Label(found[1] or found[2], is_tag=bool(found[1])) if found else None


class LabelledScript(Script, frozen=True, kw_only=True):
    """Puts the person and the template's character under its labels, and the rest under their names."""

    labels: dict[str, Label]  # By id.

    def quoted(self, text: str, tokens: int | None = None) -> str:
        text = super().quoted(text, tokens)
        if tags := "|".join(label.name for label in self.labels.values() if label.is_tag):
            text = re.sub(rf"<(?=/?(?:{tags})\b)", "&lt;", text, flags=re.IGNORECASE)
        names = [name for label in self.labels.values() for name in (label.name, *label.names)]
        return quote(text, names)

    def _labelled(self, message: Message, is_character: bool) -> str:
        label = self.labels.get(message.author_id) or Label(self.quoted(message.author))
        shown = "".join(f" [shows a picture: {picture.name}]" for picture in message.pictures)
        manner = "(whispering) " if message.whisper and not is_character else ""
        # A template may put the line at the start of one of its own, so its first line is checked too.
        text = self.quoted(f"\n{message.text}{shown}").removeprefix("\n") or "…"
        return f"{label.opener}{manner}{text}{label.closer}"

    def _label(self, message: Message) -> str:
        label = self.labels.get(message.author_id)
        return label.name if label and not (label.is_tag or message.whisper) else super()._label(message)


class LabelledLine(OwnLine):
    """Keeps a reply to its speaker's line under a template's labels as well as under the cast's names."""

    def __init__(self, own: Sequence[str], others: Sequence[str], bot: Label, person: Label) -> None:
        super().__init__([*own, *bot.names], [*others, *person.names])
        self._tag = bot.opener if bot.is_tag else ""
        self._start = ""

    def feed(self, piece: str) -> str:
        if self._tag:
            self._start = (self._start + piece).lstrip()
            if self._tag.startswith(self._start):
                return ""
            piece, self._tag = self._start.removeprefix(self._tag), ""
        return super().feed(piece)
