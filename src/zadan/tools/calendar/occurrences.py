"""Events as a model reads them: short, with every date, weekday and zone spelled out."""

from datetime import datetime, time, timedelta

import msgspec

from zadan.decisions.dates.days import spell

MAX_EVENTS = 50
MAX_CHARACTERS = 3500
_MAX_FIELD = 120
_MAX_NAMED = 3


class Occurrence(msgspec.Struct, frozen=True):
    start: datetime
    end: datetime
    title: str
    location: str = ""
    all_day: bool = False
    unknown_zone: bool = False


def stretch(start: datetime, end: datetime) -> str:
    first = spell(start.date())
    if start < end and start.time() == end.time() == time():
        last = end.date() - timedelta(days=1)
        return f"{first}, all day" if last == start.date() else f"{first} to {spell(last)}, all day"
    if start == end:
        return f"{first} {start:%H:%M}"
    if end.date() == start.date():
        return f"{first} {start:%H:%M}-{end:%H:%M}"
    if end.time() == time() and end.date() - start.date() == timedelta(days=1):
        return f"{first} {start:%H:%M}-24:00"
    return f"{first} {start:%H:%M} to {spell(end.date())} {end:%H:%M}"


def line(event: Occurrence) -> str:
    place = f" (at {_brief(event.location)})" if event.location else ""
    doubt = " (its time zone is unknown, so the time may be off)" if event.unknown_zone else ""
    return f"{stretch(event.start, event.end)}: {_brief(event.title)}{place}{doubt}"


def schedule(start: datetime, end: datetime, events: list[Occurrence], problems: list[str]) -> str:
    count = {0: "no events", 1: "1 event"}.get(len(events), f"{len(events)} events")
    heading = f"{stretch(start, end).removesuffix(', all day')} ({start.tzinfo}): {count}"
    lines: list[str] = []
    for event in sorted(events, key=lambda event: (event.start.timestamp(), event.title))[:MAX_EVENTS]:
        if sum(map(len, lines)) > MAX_CHARACTERS:
            break
        lines.append(f"- {line(event)}")
    if len(lines) < len(events):
        problems = [*problems, f"Only the first {len(lines)} are listed. Ask about fewer days for the rest."]
    # Notes come first, so that they survive if the result is cut to fit a prompt.
    return "\n".join([heading, *(f"Note: {problem}" for problem in problems), *lines])


def left_out(name: str, titles: list[str]) -> str:
    named = ", ".join(repr(_brief(title)) for title in titles[:_MAX_NAMED])
    more = f" and {len(titles) - _MAX_NAMED} more" if len(titles) > _MAX_NAMED else ""
    return f"{name} has events with broken dates or too many repeats, which may be missing: {named}{more}."


def _brief(text: str) -> str:
    return text[:_MAX_FIELD] + "…" * (len(text) > _MAX_FIELD) or "(no title)"
