"""A calendar parsed once and asked many times. An event that can't be read is reported, never dropped."""

import re
import threading
import time
from collections import defaultdict
from datetime import datetime, tzinfo
from itertools import islice
from typing import Any

import x_wr_timezone
from icalendar import Calendar, Component
from icalendar.timezone import tzp

from zadan.tools.calendar.occurrences import Occurrence
from zadan.tools.calendar.repeats import UNKNOWN_ZONE, Repeats, text
from zadan.tools.calendar.sources import calendar_text
from zadan.values.errors import InvalidInput

SEARCH_SECONDS = 10.0
MAX_PER_SERIES = 10_000

_TIMING = {"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"}
# The libraries report a malformed event with whatever error its first use happens to raise.
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, IndexError, OverflowError, OSError)
_parsing = threading.Lock()


class Agenda:
    def __init__(self, data: bytes, name: str, zone: tzinfo) -> None:
        self.data = data
        self._series: list[Repeats] = []
        self._unreadable: list[str] = []
        for calendar in _parse(data, name):
            for events in _by_series(calendar):
                self._add(events, calendar, zone)

    def between(self, start: datetime, end: datetime) -> tuple[list[Occurrence], list[str]]:
        """What happens in the range, and the titles of events that may be missing from it."""
        found: list[Occurrence] = []
        missing = list(self._unreadable)
        deadline = time.monotonic() + SEARCH_SECONDS
        for series in self._series:
            if time.monotonic() > deadline:
                raise InvalidInput("Searching the calendar took too long. Ask about fewer days.")
            try:
                occurrences = list(islice(series.between(start, end), MAX_PER_SERIES))
            except _MALFORMED:
                missing.append(series.title)
            else:
                found += occurrences
                missing += [series.title] if len(occurrences) == MAX_PER_SERIES else []
        return found, missing

    def _add(self, events: list[Component], calendar: Calendar, zone: tzinfo) -> None:
        readable = [event for event in events if _is_readable(event)]
        self._unreadable += [text(event, "SUMMARY") for event in events if not _is_readable(event)]
        try:
            if readable:
                self._series.append(Repeats(_zoned(readable, calendar), zone))
        except _MALFORMED:
            self._unreadable.append(text(readable[0], "SUMMARY"))


def _parse(data: bytes, name: str) -> list[Calendar]:
    content = calendar_text(data, name)
    broken = f"{name} is not a well-formed calendar. Export it again."
    for section in re.split("(?im)^BEGIN:VTIMEZONE", content)[1:]:
        zone = section.upper().partition("END:VTIMEZONE")[0]
        if re.search(r"FREQ=(?!YEARLY)|BY(?:HOUR|MINUTE|SECOND)=\d+,", zone):
            raise InvalidInput(broken)  # Clocks that changed every second would take for ever to follow.
    try:
        with _parsing:
            # icalendar remembers zones by name, and every Outlook has its own "Customized Time Zone".
            tzp.use(tzp.name)
            calendars: list[Calendar] = Calendar.from_ical(f"{content}\n".encode(), multiple=True)
    except _MALFORMED:
        raise InvalidInput(broken) from None
    if content and not calendars:
        raise InvalidInput(broken)
    return calendars


def _by_series(calendar: Calendar) -> list[list[Component]]:
    """Group each event with its exceptions and revisions. Events that only share a UID stay apart."""
    series: defaultdict[object, list[Component]] = defaultdict(list)
    seen: dict[tuple[str, str], Component] = {}
    for event in calendar.walk("VEVENT"):
        uid = text(event, "UID")
        is_twin = (
            "RECURRENCE-ID" not in event
            and seen.setdefault((uid, text(event, "SEQUENCE")), event) is not event
        )
        series[id(event) if is_twin or not uid else uid].append(event)
    return list(series.values())


def _is_readable(event: Component) -> bool:
    return "DTSTART" in event and not any(name in _TIMING for name, _ in event.errors)


def _zoned(events: list[Component], calendar: Calendar) -> list[Component]:
    """Apply Google's calendar-wide zone, and mark times in a zone that the file never defines."""
    for event in events:
        start: Any = event["DTSTART"]
        if "TZID" in start.params and isinstance(start.dt, datetime) and start.dt.tzinfo is None:
            event[UNKNOWN_ZONE] = "TRUE"
    if "X-WR-TIMEZONE" not in calendar:
        return events
    part = Calendar({"X-WR-TIMEZONE": calendar["X-WR-TIMEZONE"]})
    part.subcomponents = events
    return list(x_wr_timezone.to_standard(part).subcomponents)
