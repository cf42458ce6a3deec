"""From a phrase to a stretch of time in the person's zone."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

import msgspec
from msgspec.structs import replace

from zadan.decisions.dates.days import DAY, Days, add_months, named_days, spell
from zadan.decisions.dates.hours import part_of_day, readings, settle
from zadan.decisions.dates.scan import ASK_AGAIN, scan
from zadan.decisions.dates.words import AND, FROM, Facts, Unclear

_RECENT = timedelta(days=31)
_NOTHING = Facts()
_DATE_FACTS = ("year", "month", "year_offset", "month_offset", "week_offset")


class Span(msgspec.Struct, frozen=True):
    """From `start` up to but not including `end`. The two are equal for a moment, such as "3pm"."""

    start: datetime
    end: datetime
    vague: bool = False  # A period to look in, such as "morning" or "next week", and not an event's own.

    @property
    def whole_days(self) -> bool:
        return self.start < self.end and self.start.time() == self.end.time() == time()


def resolve(phrase: str, now: datetime, *, future: bool = False) -> Span:
    """Work out a phrase said at `now`, in `now`'s zone, or raise `Unclear` with the question to ask.

    A date without a year may be up to a month past, unless it is known to be in the `future`.
    """
    left, join, right = scan(phrase)
    moment = _Moment(now.replace(second=0, microsecond=0), future)
    try:
        span = moment.read(*_fill_in(left, right), join)
        start, end = (edge.astimezone(UTC).astimezone(now.tzinfo) for edge in (span.start, span.end))
    except (ValueError, OverflowError):
        raise Unclear(f"There is no such date as {phrase!r}. {ASK_AGAIN}") from None
    if end.timestamp() < start.timestamp():
        raise Unclear(f"{phrase!r} ends before it starts. {ASK_AGAIN}")
    return Span(start, end, span.vague)


def _fill_in(left: Facts, right: Facts) -> tuple[Facts, Facts]:
    """Let each end of a range supply what the other leaves out, as in "5-7 May" and "May 5-7"."""
    left, right = _place_number(left, right), _place_number(right, left)
    wider = {name: getattr(right, name) for name in _DATE_FACTS if getattr(right, name) is not None}
    if left.month is not None and right.year is not None and left.year is None:
        left = replace(left, year=right.year - (left.month > (right.month or 12)))
    elif (left.day is not None or left.weekday is not None) and not _has(left, *_DATE_FACTS, "which"):
        shared = left.day <= (right.day or 0) if left.day is not None else right.week_offset is not None
        left = replace(left, **wider) if shared else left
    if left.utc_offset is None or right.utc_offset is None:
        offset = right.utc_offset if left.utc_offset is None else left.utc_offset
        left, right = (
            side if side == _NOTHING else replace(side, utc_offset=offset) for side in (left, right)
        )
    return left, right


def _place_number(facts: Facts, other: Facts) -> Facts:
    if facts.number is None:
        return facts
    alone = replace(facts, number=None)
    if facts.day is None and (facts.month or (other.day and not _has(other, "hour", "number"))):
        return replace(alone, day=facts.number)
    if facts.hour is not None or alone == other == _NOTHING:
        raise Unclear(f"Is {facts.number} a day or a time?")
    return replace(alone, hour=facts.number)


def _has(facts: Facts, *names: str) -> bool:
    return any(getattr(facts, name) != getattr(_NOTHING, name) for name in names)


def _only(facts: Facts, *prefixes: str) -> dict[str, int]:
    """The facts stated, if all of their names start with one of these."""
    stated = {name: getattr(facts, name) for name in facts.__struct_fields__ if _has(facts, name)}
    return stated if all(name.startswith(prefixes) for name in stated) else {}


def _elapse(start: datetime, hours: int, minutes: int) -> datetime:
    """Hours really pass, even while the clocks change."""
    return (start.astimezone(UTC) + timedelta(hours=hours, minutes=minutes)).astimezone(start.tzinfo)


class _Moment(msgspec.Struct, frozen=True):
    now: datetime
    future: bool

    def read(self, left: Facts, right: Facts, join: int | None) -> Span:
        if join is None:
            return self._single(left)
        if left == _NOTHING:
            return self._single(replace(right, until=1))
        if right == _NOTHING:
            if join != FROM or not _has(left, "hour", "part", "half_day"):
                raise Unclear("Until when?")
            return self._single(left if left.hour is not None else replace(left, after=1))
        # 「明日から3日間」 and 「今から2時間後」 are one date and an amount, not two dates.
        amount = _only(right, "for_", "years", "months", "weeks", "days", "hours", "minutes")
        if amount and join == FROM and not _has(left, *amount):
            return self._single(replace(left, **amount))
        return self._range(left, right, join)

    def _single(self, facts: Facts) -> Span:
        days = self._days(facts)
        span = self._lasting(facts, self._on(facts, days))
        if self.future and days is None and span.start < self.now and facts.hour is not None:
            raise Unclear(f"{span.start:%H:%M} has passed today. Which day is meant?")
        midnight = self._at(span.start.date())
        if facts.after and facts.now and facts.hour is None:
            return Span(max(self.now, span.start), max(span.end, midnight + DAY), vague=True)
        if facts.after and not span.whole_days:
            return Span(span.start, max(span.end, midnight + DAY), vague=True)
        if facts.after:
            raise Unclear("Until when?")
        if facts.before or facts.until:
            start = midnight if days and not span.whole_days and span.start != midnight else self.now
            return Span(start, span.start if facts.before else span.end, vague=True)
        return span

    def _range(self, left: Facts, right: Facts, join: int) -> Span:
        if _has(left, "after", "before", "until") or _has(right, "after", "before"):
            raise Unclear(ASK_AGAIN)
        first = self._days(left)
        last = self._days(right, first[0] if first else None)
        if left.now or left.hours or left.minutes:
            first = first or (self.now.date(),) * 2
        one_day = first is None or last is None
        left_time, right_time = _clock_times(left, right, one_day)
        start = self._lasting(left, self._on(left, first or last, left_time))
        end = self._lasting(right, self._on(right, last or first, right_time))
        if join == AND and start.start < start.end < end.start:
            raise Unclear("Those are separate times. Which one first?")
        return Span(start.start, end.end, start.vague or end.vague)

    def _days(self, facts: Facts, after: date | None = None) -> Days | None:
        today = self.now.date()
        earliest = after or (today if self.future else today - _RECENT)
        return named_days(facts, today, earliest, after if after and facts.which is None else today)

    def _on(self, facts: Facts, days: Days | None, clock: timedelta | None = None) -> Span:
        """The time of day that the facts name, on these days or else today."""
        first, last = days or (self.now.date(),) * 2
        part, times = part_of_day(facts), readings(facts)
        if (times or part) and first != last:
            raise Unclear(f"On which day from {spell(first)} to {spell(last)}?")
        if times:
            start = self._on_the_clock(first, settle(times) if clock is None else clock, facts.utc_offset)
        elif facts.utc_offset is not None or ((facts.hours or facts.minutes) and (days or part)):
            raise Unclear("At what time?")
        elif part:
            return Span(self._at(first) + part[0], self._at(first) + part[1], vague=True)
        elif days and not (facts.now and first == last == self.now.date() and not facts.after):
            return Span(self._at(first), self._at(last + DAY), vague=first != last)
        elif facts.now or facts.hours or facts.minutes or _only(facts, "for_"):
            start = self.now
        else:
            raise Unclear(ASK_AGAIN)
        return Span(*(_elapse(start, facts.hours, facts.minutes),) * 2)

    def _lasting(self, facts: Facts, span: Span) -> Span:
        start = span.start
        if facts.for_hours or facts.for_minutes:
            if span.start != span.end:
                raise Unclear("Starting at what time?")
            return Span(*sorted([start, _elapse(start, facts.for_hours, facts.for_minutes)]))
        if not _has(facts, "for_days", "for_weeks", "for_months"):
            return span
        day = start.date()
        other = add_months(day, facts.for_months) + timedelta(facts.for_days, weeks=facts.for_weeks)
        if facts.hour is not None or span.vague:
            raise Unclear("Which single day, or which range of days, is meant?")
        return (
            Span(self._at(day), self._at(other))
            if other > day
            else Span(self._at(other), self._at(day + DAY))
        )

    def _at(self, day: date, zone: tzinfo | None = None) -> datetime:
        return datetime.combine(day, time(), zone or self.now.tzinfo)

    def _on_the_clock(self, day: date, clock: timedelta, utc_offset: int | None) -> datetime:
        moment = (
            self._at(day, None if utc_offset is None else timezone(timedelta(minutes=utc_offset))) + clock
        )
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            change = f"The clocks change on {spell(moment.date())}"
            raise Unclear(f"{change}, so {moment:%H:%M} is skipped or comes twice. What time is meant?")
        return moment


def _clock_times(left: Facts, right: Facts, one_day: bool) -> tuple[timedelta | None, timedelta | None]:
    """Settle "3-5pm" and 「午後11時から1時」 as the shortest stretch that they can mean."""
    starts, ends = readings(left), readings(right)
    if not starts or not ends:
        return None, None
    if not one_day:
        exact = left.exact or right.exact
        return (starts[0], ends[0]) if exact else (None, None)
    if len(ends) > 1:
        starts = [settle(starts)]
    pairs = [(start, end if end > start else end + DAY) for start in starts for end in ends]
    return min(pairs, key=lambda pair: pair[1] - pair[0])
