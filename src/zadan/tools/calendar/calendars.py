"""The two calendar tools. Their docstrings are what the model reads."""

import threading
import unicodedata
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, time, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from zadan.decisions.dates import Span, Unclear, resolve
from zadan.tools.calendar.occurrences import Occurrence, left_out, line, schedule, stretch
from zadan.tools.calendar.sources import File, Subscription, open_source
from zadan.values.errors import InvalidInput, ToolError

if TYPE_CHECKING:
    from zadan.tools.calendar.agenda import Agenda

MAX_TEXT = 500
_DEFAULT_LENGTH = timedelta(hours=1)
_CONSENT_LASTS = timedelta(hours=1)


class Calendars:
    """The person's calendars, read together. New events go to the first that is a file."""

    def __init__(
        self, sources: Sequence[str], zone: ZoneInfo, now: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self._sources = [open_source(source, n) for n, source in enumerate(dict.fromkeys(sources), 1)]
        self._file = next((source for source in self._sources if isinstance(source, File)), None)
        self.writable = self._file is not None
        self._zone = zone
        self._now = now
        self._agendas: dict[File | Subscription, Agenda] = {}
        self._previewed: dict[str, tuple[datetime, Span]] = {}
        self._lock = threading.Lock()  # Parallel calls run in threads, and an agenda grows as it is asked.

    def get_schedule(self, when: str) -> str:
        """List the events in the user's calendar.

        Args:
            when: The day or time in the user's own words, such as "tomorrow morning", "来週の金曜" or "모레".
                Do not work out the date yourself.
        """
        span = self._resolve(when)
        # Models write a day as its first moment, 2027-01-06T00:00:00.
        end = (
            span.start + timedelta(days=1)
            if span.start == span.end and span.start.time() == time()
            else _end(span)
        )
        events: list[Occurrence] = []
        notes, failures = [], []
        for source in self._sources:
            try:
                with self._lock:
                    data = source.read()
                    found, missing = self._agenda(source, data).between(span.start, end)
            except InvalidInput as error:
                failures.append(str(error))
                continue
            known = set(events)  # An invitation is often in two calendars.
            events += [event for event in found if event not in known]
            notes += [left_out(source.name, missing)] if missing else []
            notes += [] if data else [f"{source.name} is an empty file: new, or else a failed export."]
        if len(failures) == len(self._sources):
            raise ToolError(" ".join(failures))
        return schedule(span.start, end, events, failures + notes)

    def add_event(self, title: str, when: str, location: str = "") -> str:
        """Add an event to the user's calendar.

        Args:
            title: What the event is, without its date.
            when: The day and time in the user's own words, such as "tomorrow 3-4pm", "明日の午後3時" or
                "내일 오후 3시". Do not work out the date yourself.
            location: The place, only if the user named one.
        """
        from zadan.tools.calendar import writing

        # What the person agreed to is what is saved, even if midnight passed while they were deciding.
        asked_at, span = self._previewed.pop(when, (None, None))
        if not (asked_at and span and self._now() - asked_at < _CONSENT_LASTS):
            span = self._resolve(when, future=True)
        file, event = self._target(), _event(title, span, location)
        try:
            with self._lock:
                added = writing.add(file, event, self._now(), lambda data: self._holds(file, data, event))
        except InvalidInput as error:
            raise ToolError(f"{error} Nothing was added.") from error
        return (
            f"{'Added' if added else 'Already in the calendar, so not added again'}: {self._describe(event)}"
        )

    def preview_event(self, title: str, when: str, location: str = "") -> str:
        """What `add_event` would save, for the person to agree to."""
        self._target()
        span = self._resolve(when, future=True)
        event = _event(title, span, location)
        self._previewed[when] = self._now(), span
        return self._describe(event)

    def _resolve(self, when: str, future: bool = False) -> Span:
        try:
            return resolve(when, self._now().astimezone(self._zone), future=future)
        except Unclear as question:
            raise ToolError(f"Ask the user: {question}") from None

    def _target(self) -> File:
        if self._file is None:
            raise ToolError(
                "The calendar is a read-only subscription. Events can be added only to an .ics file."
            )
        return self._file

    def _agenda(self, source: File | Subscription, data: bytes) -> Agenda:
        from zadan.tools.calendar.agenda import Agenda

        # Comparing the bytes costs little, and sees a change that the file's size and time would hide.
        if source not in self._agendas or self._agendas[source].data != data:
            self._agendas[source] = Agenda(data, source.name, self._zone)
        return self._agendas[source]

    def _holds(self, file: File, data: bytes, event: Occurrence) -> bool:
        found, _ = self._agenda(file, data).between(event.start, event.end)
        return any(_identity(other) == _identity(event) for other in found)

    def _describe(self, event: Occurrence) -> str:
        return f"{line(event)} ({self._zone})"


def _event(title: str, span: Span, location: str) -> Occurrence:
    title, location = _one_line(title), _one_line(location)
    if not title or max(len(title), len(location)) > MAX_TEXT:
        raise ToolError(f"An event needs a title, and its title and place are at most {MAX_TEXT} characters.")
    if span.vague:
        which = "On which day" if span.whole_days else "At what time"
        period = stretch(span.start, span.end).removesuffix(", all day")
        raise ToolError(f"Ask the user: {which} within {period}?")
    end = _end(span)
    return Occurrence(span.start, end, title, location, all_day=span.whole_days)


def _end(span: Span) -> datetime:
    if span.start.timestamp() < span.end.timestamp():
        return span.end
    return (span.start.astimezone(UTC) + _DEFAULT_LENGTH).astimezone(span.start.tzinfo)


def _one_line(text: str) -> str:
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text).split())


def _identity(event: Occurrence) -> tuple[str, float, bool]:
    return unicodedata.normalize("NFKC", event.title).casefold(), event.start.timestamp(), event.all_day
