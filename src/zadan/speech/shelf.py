"""Speech models on disk, so that each is fetched once and then needs no network."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from zadan.models.local.shelf import digest, models_folder


def place_for(name: str) -> Path:
    return models_folder() / "speech" / digest(name)


def shelved(name: str, fetch: Callable[[], Path]) -> Path:
    """Give the model's file. Its path is noted last, so a model that has a note is whole."""
    note = place_for(name).with_suffix(".path")
    with FileLock(note.with_suffix(".lock")):
        if note.is_file() and (file := Path(note.read_text("utf-8"))).is_file():
            return file
        file = fetch()
        note.write_text(str(file), "utf-8")
        return file
