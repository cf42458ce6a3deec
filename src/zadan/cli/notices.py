"""Notices and download progress, on standard error."""

import shutil
import sys
from collections.abc import Callable

from zadan.cli.common import err, is_terminal, printable
from zadan.values.events import Notice

BAR_CELLS = 30


class Notices:
    def __init__(self, fold: Callable[[str], str] = str) -> None:
        self._fold = fold  # Breaks a notice into rows, for a terminal.
        self._said = self._job = ""
        self._tenths = 0
        self._has_bar = False

    def __call__(self, notice: Notice) -> None:
        if notice.kind == "progress":
            self._advance(notice)
        else:
            self._say(notice.text)

    def close(self) -> None:
        """End the progress bar's line, if one is showing."""
        if self._has_bar:
            self._has_bar = False
            err("")

    def _say(self, text: str) -> None:
        self.close()
        self._said = text
        err(self._fold(text) if is_terminal(sys.stderr) else text)

    def _advance(self, notice: Notice) -> None:
        if notice.text != self._job:
            self._job, self._tenths = notice.text, 0
            if not self._said.startswith(notice.text):
                self._say(notice.text)
        share = min(notice.done / notice.total, 1) if notice.total else 0
        figures = f"{share:4.0%} of {notice.total / 1e6:,.0f} MB"
        if is_terminal(sys.stderr):
            self._draw(share, figures)
        elif int(share * 10) > self._tenths:  # A log gets ten lines.
            self._tenths = int(share * 10)
            err(figures)
        if share == 1:
            self.close()

    def _draw(self, share: float, figures: str) -> None:
        cells = max(min(BAR_CELLS, shutil.get_terminal_size().columns - len(figures) - 4), 0)
        bar = ("#" * round(share * cells)).ljust(cells, ".")
        print(f"\r[{bar}] {printable(figures)}", end="", file=sys.stderr, flush=True)
        self._has_bar = True
