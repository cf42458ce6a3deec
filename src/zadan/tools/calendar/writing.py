"""Adding an event to a file without touching any other byte of it."""

import hashlib
import os
import re
import shutil
import tempfile
from codecs import BOM_UTF8
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from filelock import FileLock
from icalendar import Event
from icalendar.prop import vInline

from zadan.folders import data_folder
from zadan.tools.calendar.occurrences import Occurrence
from zadan.tools.calendar.sources import File
from zadan.values.errors import ToolError

_LOCK_SECONDS = 20
_ATTEMPTS = 5
_EMPTY = b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//zadan//EN\r\nEND:VCALENDAR\r\n"


def add(file: File, event: Occurrence, now: datetime, is_in: Callable[[bytes], bool]) -> bool:
    """Add the event unless `is_in` finds it in the file's contents, and say whether it was added."""
    try:
        path = file.path.expanduser().resolve(strict=True)
        if not os.access(path, os.W_OK):
            raise ToolError(f"{file.name} is read-only, so nothing was added.")
        with _lock(path):
            for _ in range(_ATTEMPTS):
                before = file.read()
                if is_in(before):
                    return False
                if _replace(path, before, _insert(before, _serialise(event, now))):
                    return True
    except OSError as error:
        raise ToolError(
            f"Can't write {file.name}: {error.strerror or 'it is busy'}. Nothing was added."
        ) from error
    raise ToolError(f"Another program keeps changing {file.name}, so nothing was added. Try again.")


def _lock(path: Path) -> FileLock:
    folder = data_folder() / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / hashlib.sha256(bytes(path)).hexdigest(), timeout=_LOCK_SECONDS)


def _serialise(occurrence: Occurrence, now: datetime) -> bytes:
    event = Event()
    event.add("UID", str(uuid4()))
    event.add("DTSTAMP", now.astimezone(UTC))
    # UTC means the same to every program, with no VTIMEZONE to add.
    for name, moment in (("DTSTART", occurrence.start), ("DTEND", occurrence.end)):
        event.add(name, moment.date() if occurrence.all_day else moment.astimezone(UTC))
    for name, text in (("SUMMARY", occurrence.title), ("LOCATION", occurrence.location)):
        if text:  # icalendar's own escaping takes the \N of C:\Notes for a line break.
            event[name] = vInline(re.sub(r"[\\;,]", r"\\\g<0>", text))
    return bytes(event.to_ical())


def _insert(data: bytes, event: bytes) -> bytes:
    data = data if data.removeprefix(BOM_UTF8).strip() else _EMPTY
    at = data.upper().rindex(b"END:VCALENDAR")
    return data[:at] + (event if b"\r\n" in data else event.replace(b"\r\n", b"\n")) + data[at:]


def _replace(path: Path, before: bytes, after: bytes) -> bool:
    """Swap the file in one step, unless a program that knows nothing of our lock has changed it meanwhile."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".zadan-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(after)
            file.flush()
            os.fsync(descriptor)
        shutil.copymode(path, draft)
        if path.read_bytes() != before:
            return False
        draft.replace(path)
        return True
    finally:
        draft.unlink(missing_ok=True)
