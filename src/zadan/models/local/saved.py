"""What the model has read of each room, kept on disk so that a reopened room starts at once."""

import mmap
import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

from zadan.models.local.llama import Llama
from zadan.values.errors import ModelError

_ROOMS_SAVED_AT_ONCE = 3
_DISK_LIMIT = 2 * 2**30


class SavedPrompts:
    """Only a short cut: llama.cpp checks a restored state against the prompt, and failures are ignored."""

    def __init__(self, llama: Llama, model_stamp: str) -> None:
        self._llama, self._stamp = llama, model_stamp
        self._staged = llama.scratch / "room"
        self._seen: set[Path] = set()
        self._unsaved: dict[Path, str] = {}  # Each room's last prompt, with the latest room last.

    def restore(self, folder: Path) -> None:
        if folder not in self._seen:
            with suppress(OSError, ValueError, ModelError):
                self._restore(folder)
            self._staged.unlink(missing_ok=True)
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
            with suppress(OSError, ValueError, ModelError):
                self._save(folder)
                _trim(folder.parent)
            self._staged.unlink(missing_ok=True)
        self._unsaved.clear()

    def _restore(self, folder: Path) -> None:
        for file in list(folder.glob(f"{self._stamp}-*.slot"))[:1]:
            _link_or_copy(file, self._staged)
            if file.name == self._checked_name():
                if self._seen:
                    self._llama.bring_to_slot(".")  # Parks the other room's prompt, which would be lost.
                self._llama.restore_slot(self._staged)

    def _save(self, folder: Path) -> None:
        self._llama.save_slot(self._unsaved[folder], self._staged)
        name, partial = self._checked_name(), folder / f"{os.getpid()}.partial"
        try:
            shutil.move(self._staged, partial)
            for older in folder.glob(f"{self._stamp}-*.slot"):
                older.unlink()
            partial.replace(folder / name)
        finally:
            partial.unlink(missing_ok=True)

    def _checked_name(self) -> str:
        """The name holds a checksum, because llama.cpp aborts on a damaged file."""
        with self._staged.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return f"{self._stamp}-{zlib.crc32(data):08x}.slot"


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
