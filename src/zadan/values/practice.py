"""A learner's cards and records. What a room remembers is `Practice`, in `values.room`."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct

from zadan.values.corrections import Correction, Mistake

Rating = Literal["again", "hard", "good", "easy"]


class Card(Struct, frozen=True, kw_only=True):
    """A saved word, or a corrected line. A line's `front` is the mistake, and its `back` the fix."""

    id: int = 0
    kind: Literal["word", "correction"]
    language: str
    front: str
    back: str
    reading: str = ""
    note: str = ""  # The sentence that a word came from, or the reason for a correction.
    due: datetime


class Ruby(Struct, frozen=True):
    """A stretch of text, and how to read it. The reading is empty where none is needed or known."""

    text: str
    reading: str = ""


class Goal(Struct, frozen=True):
    text: str
    met_by: str | None = None  # The learner's line that did it.


class Review(Struct, frozen=True, kw_only=True):
    """One sitting, summed up."""

    minutes: int
    lines: int
    corrections: tuple[Correction, ...]
    words: tuple[Card, ...]
    goals: tuple[Goal, ...]


class Day(Struct, frozen=True, kw_only=True):
    day: date
    lines: int
    corrections: dict[Mistake, int]
    saved: int  # Words saved by the end of this day, in all.
    learned: int  # Likewise, those remembered well enough to rest for a week.
