"""An event's repeats and exceptions, expanded by `recurring-ical-events` but kept from running away."""

from bisect import bisect_left
from calendar import monthrange
from collections.abc import Iterator
from datetime import MAXYEAR, UTC, date, datetime, time, tzinfo
from functools import lru_cache
from heapq import merge
from typing import Any, cast

from dateutil.rrule import rrulestr
from icalendar import Component
from recurring_ical_events import EventAdapter, Series

from zadan.tools.calendar.occurrences import Occurrence

MAX_REPEATS = 50_000
UNKNOWN_ZONE = "X-ZADAN-UNKNOWN-ZONE"
_SLACK_SECONDS = 2 * 3600  # For a clock change during the event.
_DATE_FILTERS = {"BYSETPOS", "BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYEASTER"}


class Repeats:
    """Remembers when the rules have fired so far, so that most series are ruled out by one bisection."""

    def __init__(self, events: list[Component], zone: tzinfo) -> None:
        for event in events:
            _align_until(event)
        adapters = [EventAdapter(event) for event in events]
        for adapter in adapters:
            for rule in adapter.rrules:
                _check_rule(rule, adapter.start)
        self.title = text(events[0], "SUMMARY")
        self._zone = zone
        self._series = Series(adapters)
        self._has_exceptions = bool(self._series.modifications) or any("RDATE" in event for event in events)
        self._length = max(adapter.duration for adapter in adapters).total_seconds()
        rules: list[Any] = getattr(self._series.recurrence, "rrules", [])
        self._upcoming: Iterator[datetime] | None = merge(*rules)
        self._starts: list[float] = []

    def between(self, start: datetime, end: datetime) -> Iterator[Occurrence]:
        earliest, latest = start.timestamp() - self._length - _SLACK_SECONDS, end.timestamp() + _SLACK_SECONDS
        self._expand_to(latest)
        if self._has_exceptions or bisect_left(self._starts, earliest) < bisect_left(self._starts, latest):
            for found in self._series.between(start, end):
                event = found.as_component(keep_recurrence_attributes=False)
                if text(event, "STATUS").upper() != "CANCELLED":
                    yield Occurrence(
                        self._local(found.start),
                        self._local(cast(date, found.end)),
                        text(event, "SUMMARY"),
                        text(event, "LOCATION"),
                        all_day=not isinstance(found.start, datetime),
                        unknown_zone=UNKNOWN_ZONE in event,
                    )

    def _expand_to(self, latest: float) -> None:
        while self._upcoming and (not self._starts or self._starts[-1] < latest):
            if len(self._starts) > MAX_REPEATS:
                raise ValueError("it repeats too often")
            if start := next(self._upcoming, None):
                self._starts.append(start.replace(tzinfo=start.tzinfo or self._zone).timestamp())
            else:
                self._upcoming = None

    def _local(self, moment: date) -> datetime:
        """Dates and floating times are the person's own, wherever they are."""
        if not isinstance(moment, datetime):
            return datetime.combine(moment, time(), self._zone)
        return moment.astimezone(self._zone) if moment.tzinfo else moment.replace(tzinfo=self._zone)


def text(event: Component, name: str) -> str:
    """A property on one line, so that it can't pass for another event."""
    value = event.get(name, "")
    return " ".join(str(value[0] if isinstance(value, list) else value).split())


def _align_until(event: Any) -> None:
    """Read an UNTIL without a time or zone by the event's clock. The library would lose the last day."""
    start, rule = event["DTSTART"].dt, event.get("RRULE")
    if isinstance(start, datetime) and isinstance(rule, dict) and rule.get("UNTIL"):
        until = rule["UNTIL"][0]
        if not isinstance(until, datetime):
            until = datetime.combine(until, time(23, 59, 59))
        if start.tzinfo and not until.tzinfo and until.year < MAXYEAR:
            until = until.replace(tzinfo=start.tzinfo).astimezone(UTC)
        rule["UNTIL"] = [until]


def _check_rule(rule: str, start: date) -> None:
    """Refuse a rule that never fires: dateutil would search until the year 9999, and can't be stopped."""
    parts = dict(part.split("=") for part in rule.split(";"))
    if int(parts.get("INTERVAL", 1)) < 1:
        raise ValueError("its interval is not positive")
    if parts.get("FREQ") in ("HOURLY", "MINUTELY", "SECONDLY"):
        if parts.keys() & _DATE_FILTERS or (parts["FREQ"] != "HOURLY" and "BY" in rule):
            raise ValueError("it repeats too often")
    elif "BY" not in rule:
        return
    endless = ";".join(f"{name}={value}" for name, value in parts.items() if name not in ("UNTIL", "COUNT"))
    late = datetime(_late_twin(start.year), *start.timetuple()[1:6])
    if next(iter(rrulestr(endless, dtstart=late)), None) is None:
        raise ValueError("its rule never applies")


@lru_cache
def _late_twin(year: int) -> int:
    """A year with the same calendar, near enough to 9999 for a fruitless search to end soon."""
    return next(twin for twin in range(9970, 0, -1) if monthrange(twin, 2) == monthrange(year, 2))
