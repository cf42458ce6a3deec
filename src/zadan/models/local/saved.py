"""What the model has read of each room, kept on disk so that a reopened room starts at once."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from zadan.models.local.llama import Llama
from zadan.values.errors import ModelError

_ROOMS_SAVED_AT_ONCE = 3
_DISK_LIMIT = 2 * 2**30


class SavedPrompts:
    """Only a short cut: llama.cpp checks a restored state against the prompt, and failures are ignored."""

    def __init__(self, llama: Llama, model_stamp: str) -> None:
        self._llama = llama
        self._file_name = f"{model_stamp}.slot"
        self._seen: set[Path] = set()
        self._unsaved: dict[Path, str] = {}  # Each room's last prompt, with the latest room last.

    def restore(self, folder: Path) -> None:
        file = folder / self._file_name
        if folder not in self._seen and os.path.isfile(file):  # noqa: PTH113 (never raises)
            if self._seen:
                self._bring_to_slot(
                    "."
                )  # Restoring overwrites the slot, so park another room's prompt first.
            with suppress(OSError, ModelError):
                _link_or_copy(file, self._llama.slot_file)
                self._llama.slot("restore")
            self._llama.slot_file.unlink(missing_ok=True)
        self._seen.add(folder)

    def begin(self, folder: Path) -> None:
        """Make the folder now and never on saving, so that a room erased in between stays erased."""
        self._unsaved.pop(folder, None)
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def note(self, folder: Path, text: str) -> None:
        self._unsaved[folder] = text

    def forget(self, folder: Path) -> None:
        self._unsaved.pop(folder, None)
        if folder in self._seen:
            self.save()
            self._seen.clear()
            self._llama.reload()

    def save(self) -> None:
        for folder in list(reversed(self._unsaved))[:_ROOMS_SAVED_AT_ONCE]:
            with suppress(OSError, ModelError):
                self._save(folder)
                _trim(folder.parent)
            self._llama.slot_file.unlink(missing_ok=True)
        self._unsaved.clear()

    def _save(self, folder: Path) -> None:
        self._bring_to_slot(self._unsaved[folder])
        self._llama.slot("save")
        self._llama.slot_file.chmod(0o600)
        partial = folder / f"{os.getpid()}.partial"
        try:
            shutil.move(self._llama.slot_file, partial)
            partial.replace(folder / self._file_name)
        finally:
            partial.unlink(missing_ok=True)

    def _bring_to_slot(self, prompt: str) -> None:
        self._llama.complete(prompt, {"max_tokens": 1}, lambda chunk: True)


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # They are on different disks.
        shutil.copyfile(source, target)


def _trim(root: Path) -> None:
    total = 0
    for file in sorted(root.glob("*/*"), key=lambda file: -file.stat().st_mtime):
        total += file.stat().st_size
        if total > _DISK_LIMIT:
            file.unlink()
