"""Printing rows for good, and below them a draft that the next drawing replaces."""

import itertools
from collections.abc import Sequence
from functools import cache

from prompt_toolkit.output import Output
from prompt_toolkit.styles import Attrs, Style

from zadan.cli.common import printable
from zadan.cli.terminal.inline import Cells, text_of


class Screen:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._draft_rows = 0

    @property
    def width(self) -> int:
        return max(self._output.get_size().columns - 1, 8)

    def draw(self, settled: Sequence[Cells] = (), draft: Sequence[Cells] = ()) -> None:
        output = self._output
        if self._draft_rows:
            output.write("\r")
            output.cursor_up(self._draft_rows - 1)
            self._erase(self._draft_rows)
        for row in settled:
            self._write(row)
            output.write("\r\n")
        # The cursor must find its way back. So the draft fits the screen, and none of its rows may fold,
        # however wide this terminal thinks an emoji is.
        draft = draft[-max(output.get_size().rows - 2, 1) :]
        if draft:
            output.disable_autowrap()
            for index, row in enumerate(draft):
                output.write("\r\n" if index else "")
                self._write(row)
            output.enable_autowrap()
        self._draft_rows = len(draft)
        output.flush()

    def _erase(self, rows: int) -> None:
        # Row by row: erasing downwards from the top corner makes some terminals copy it to their history.
        for row in range(rows):
            self._output.cursor_down(min(row, 1))
            self._output.erase_end_of_line()
        self._output.cursor_up(rows - 1)

    def _write(self, row: Cells) -> None:
        for style, group in itertools.groupby(row, key=lambda cell: cell[0]):
            self._output.set_attributes(_attributes(style), self._output.get_default_color_depth())
            self._output.write(printable(text_of(group)))
        self._output.reset_attributes()


@cache
def _attributes(style: str) -> Attrs:
    return Style([]).get_attrs_for_style_str(style)
