"""Several speakers in one assistant message: writing their labels, and reading them back."""

import re
from collections.abc import Iterable

# Markdown's code, headings, tables, quotations and lists only work at the start of a line.
_OPENS_A_BLOCK = tuple("`#|>-")


class Labeller:
    """Writes `Name: text` as the text arrives. A line that would read as a label becomes a quotation."""

    def __init__(self, names: Iterable[str]) -> None:
        self._labels = tuple(f"{name}:" for name in names)
        self._gap = self._due = ""
        self._line_start: str | None = None  # Held back for as long as it may grow into a label.

    def begin(self, speaker: str) -> None:
        self._due = f"{speaker}:"

    def feed(self, text: str) -> str:
        label = ""
        if self._due and text:
            label, self._due, self._gap = self._gap + self._due, "", "\n\n"
            text = ("\n" if text.startswith(_OPENS_A_BLOCK) else " ") + text
        first, *others = text.split("\n")
        written = [label, self._within_line(first)]
        for line in others:
            written += [self.end(), "\n"]
            self._line_start = ""
            written.append(self._within_line(line))
        return "".join(written)

    def end(self) -> str:
        """Give up whatever is held back."""
        held, self._line_start = self._line_start, None
        return held or ""

    def _within_line(self, text: str) -> str:
        if self._line_start is None:
            return text
        start = self._line_start = self._line_start + text
        if start.startswith(self._labels):
            return f"> {self.end()}"
        return "" if any(label.startswith(start) for label in self._labels) else self.end()


def labelled(replies: Iterable[tuple[str, str]], names: Iterable[str]) -> str:
    labeller, written = Labeller(names), []
    for speaker, text in replies:
        labeller.begin(speaker)
        written += [labeller.feed(text), labeller.end()]
    return "".join(written)


def split(text: str, names: Iterable[str], otherwise: str) -> list[tuple[str, str]]:
    """List speakers with what they said. Whatever comes before the first label was said by `otherwise`."""
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pieces = [otherwise, *re.split(rf"(?m)^({any_name}):", text.lstrip().replace("\r\n", "\n"))]
    return [
        (name, said.strip()) for name, said in zip(pieces[::2], pieces[1::2], strict=True) if said.strip()
    ]
