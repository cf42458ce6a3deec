"""Progress in bytes, reported a few times a second."""

import shutil
import time
from pathlib import Path

from zadan.values.errors import ModelError
from zadan.values.events import Notice, Report

_PAUSE_SECONDS = 0.2


class Progress:
    def __init__(self, text: str, total: int, report: Report) -> None:
        self._text, self._total, self._report = text, total, report
        self._done = 0
        self._reported_at = 0.0
        self.advance(0)

    def advance(self, size: int) -> None:
        self._done += size
        if self._done < self._total and time.monotonic() - self._reported_at >= _PAUSE_SECONDS:
            self._reported_at = time.monotonic()
            self._report(Notice(self._text, "progress", self._done, self._total))

    def finish(self) -> None:
        self._report(Notice(self._text, "progress", self._total, self._total))


def size_text(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(1, round(size / 1e6))} MB"


def check_space(folder: Path, size: int, variable: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(folder).free < size:
        raise ModelError(
            f"The disk is too full: the model needs {size_text(size)} in {folder}. "
            f"Free some space, or set {variable} to a folder on another disk."
        )
