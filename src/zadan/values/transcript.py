"""A chat on its way into or out of a file."""

from collections.abc import Iterable
from datetime import UTC, datetime

from msgspec import Struct

from zadan.values.memory import Step
from zadan.values.messages import Message
from zadan.values.room import Setup

NARRATOR = "@narrator"
"""The author id of a line that sets the scene. It is nobody's, so it adds nobody to a cast."""

UNDATED = datetime.min.replace(tzinfo=UTC)
"""The time of a line whose file gave none."""


class Entry(Struct, frozen=True):
    message: Message
    current: bool = True  # It is on the current branch.


class Summary(Struct, frozen=True):
    """A step of one character's memory."""

    reader: str
    track: str
    step: Step


class Transcript(Struct, frozen=True):
    name: str
    entries: Iterable[Entry]  # Parents come first. They may be too many to hold, so read them only once.
    setup: Setup | None = None  # Only zadan's own rooms have one.
    summaries: tuple[Summary, ...] = ()


class Skipped(Struct, frozen=True):
    line: int
    cause: str


class ImportReport(Struct, frozen=True):
    rooms: tuple[str, ...]
    imported: int  # Messages added to the current branch,
    alternatives: int  # and to others.
    known: int  # Messages that were already there.
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
