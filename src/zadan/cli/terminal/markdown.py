"""Markdown that arrives in pieces, turned into rows.

A row is settled once nothing that follows can change it, and is then printed and forgotten. Only a short
draft is ever drawn again, so a reply costs time in proportion to its length.
"""

import re

from zadan.cli.terminal.inline import Cells, cells, styled
from zadan.cli.terminal.wrapping import width_of, wrapped

FAINT = "ansibrightblack"
LONGEST_ROW = 2000  # Characters after which even an unbroken word or a line of code is settled.

_UNDECIDED = re.compile(r"[ #>*+\-\d.)`]{0,24}")
_BLOCK = re.compile(r"( {0,12})(?:(#{1,6}) |([-*+]) |(\d{1,9}[.)] )|(> ))?")
_FENCE = re.compile(r" *(`{3,})([^`]*)")


class Markdown:
    def __init__(self, width: int, style: str = "", label: Cells | None = None) -> None:
        self.width = width
        self._style = style
        self._label = label or []
        self._opening = ""  # The start of a line whose kind is not known yet, or a line of code.
        self._prose: _Prose | None = None
        self._fence = ""

    def feed(self, text: str) -> list[Cells]:
        """Take the next piece, and return the rows that it settles."""
        *lines, rest = text.split("\n")
        rows = [row for line in lines for row in self._add(line, final=True)]
        return rows + self._add(rest, final=False)

    def finish(self) -> list[Cells]:
        return self._add("", final=True) if self._prose or self._opening or self._label else []

    def draft(self) -> list[Cells]:
        """Show what is not settled yet, as it would look without styles."""
        if self._prose:
            return self._prose.draft(self.width)
        return [self._label + cells(self._opening, self._style)] if self._label or self._opening else []

    def _add(self, text: str, *, final: bool) -> list[Cells]:
        rows: list[Cells] = []
        if not self._prose:
            text, self._opening = self._opening + text, ""
            is_code = self._fence or _FENCE.fullmatch(text)
            if not final and len(text) < LONGEST_ROW and (is_code or _UNDECIDED.fullmatch(text)):
                self._opening = text
                return []
            if is_code:
                return [*self._label_alone(), self._code(text)]
            rows, text = self._begin_prose(text)
        assert self._prose
        rows += self._prose.add(text.replace("\t", "    "), self.width, final=final)
        self._prose = None if final else self._prose
        return rows

    def _code(self, line: str) -> Cells:
        """Leave code exactly as it is, so that it can be copied. The terminal folds a long line."""
        fence = _FENCE.fullmatch(line)
        if fence and not self._fence:
            self._fence = fence[1]
        elif fence and fence[1].startswith(self._fence) and not fence[2].strip():
            self._fence = ""
        else:
            return cells(line, "")
        return cells(line, FAINT)

    def _begin_prose(self, text: str) -> tuple[list[Cells], str]:
        block = _BLOCK.match(text)
        assert block
        indent, heading, bullet, number, quote = block.groups()
        rows = self._label_alone() if block[0].strip() else []
        lead = cells(indent + ("• " if bullet else "│ " if quote else number or ""), self._style)
        hanging = lead if quote else cells(" " * len(lead), "")
        self._prose = _Prose(self._label + lead, hanging, f"{self._style} bold" if heading else self._style)
        self._label = []
        return rows, text[block.end() :]

    def _label_alone(self) -> list[Cells]:
        label, self._label = self._label, []
        return [label] if label else []


class _Prose:
    """One line of the source, of any length."""

    def __init__(self, lead: Cells, hanging: Cells, style: str) -> None:
        self._lead, self._hanging, self._style = lead, hanging, style
        self._row: Cells = []
        self._unstyled = " "  # It starts with the character before, which decides what a mark means.

    def add(self, text: str, width: int, *, final: bool) -> list[Cells]:
        text = self._unstyled + text
        done, end = styled(text, self._style, 1, final=final)
        self._unstyled = text[end - 1 :]
        *full, self._row = self._wrapped(self._row + done, width)
        if (final and (self._row or not full)) or len(self._row) > LONGEST_ROW:
            full, self._row = [*full, self._row], []
        rows = self._led(full)
        self._lead = self._hanging if rows else self._lead
        return rows

    def draft(self, width: int) -> list[Cells]:
        return self._led(self._wrapped(self._row + cells(self._unstyled[1:], self._style), width))

    def _led(self, rows: list[Cells]) -> list[Cells]:
        return [(self._hanging if index else self._lead) + row for index, row in enumerate(rows)]

    def _wrapped(self, line: Cells, width: int) -> list[Cells]:
        return wrapped(line, width - width_of(self._lead), width - len(self._hanging))
