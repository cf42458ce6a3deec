"""From a phrase to a stretch of time in the person's zone."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

import msgspec
from msgspec.structs import replace

from zadan.decisions.dates.days import DAY, Days, add_months, named_days, spell
from zadan.decisions.dates.hours import part_of_day, readings, settle
from zadan.decisions.dates.ranges import clock_times, fill_in
from zadan.decisions.dates.scan import ASK_AGAIN, scan
from zadan.decisions.dates.words import AND, FROM, NOTHING, Facts, Unclear

_RECENT = timedelta(days=31)
_DAWN = 5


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

    A date without a year may be up to a month past, and may stand inside a whole question. Neither holds
    for the `future` date of a new event, where every word counts.
    """
    # Models repeat the zone that they were told.
    left, join, right = scan(phrase.replace(f"({now.tzinfo})", ""), strict=future)
    moment = _Moment(now.replace(second=0, microsecond=0), future)
    try:
        span = moment.read(*fill_in(left, right), join)
        start, end = (edge.astimezone(UTC).astimezone(now.tzinfo) for edge in (span.start, span.end))
    except ValueError, OverflowError:
        raise Unclear(f"There is no such date as {phrase!r}. {ASK_AGAIN}") from None
    if end.timestamp() < start.timestamp():
        raise Unclear(f"{phrase!r} ends before it starts. {ASK_AGAIN}")
    return Span(start, end, span.vague)


def _elapse(start: datetime, hours: int, minutes: int) -> datetime:
    """Hours really pass, even while the clocks change."""
    return (start.astimezone(UTC) + timedelta(hours=hours, minutes=minutes)).astimezone(start.tzinfo)


class _Moment(msgspec.Struct, frozen=True):
    now: datetime
    future: bool

    def read(self, left: Facts, right: Facts, join: int | None) -> Span:
        if join is None:
            return self._single(left)
        if left == NOTHING:
            return self._single(replace(right, until=1))
        if right == NOTHING:
            if join != FROM or not left.has("hour", "part", "half_day"):
                raise Unclear("Until when?")
            return self._single(left if left.hour is not None else replace(left, after=1))
        # 「明日から3日間」 and 「今から2時間後」 are one date and an amount, not two dates.
        amount = right.only("for_", "years", "months", "weeks", "days", "hours", "minutes")
        if amount and join == FROM and not left.has(*amount):
            return self._single(replace(left, **amount, anchored=1))
        return self._range(left, right, join)

    def _single(self, facts: Facts) -> Span:
        if facts.same_time and not facts.has("hour", "part", "half_day"):
            facts = replace(facts, hour=self.now.hour, minute=self.now.minute, exact=1)
        days = self._days(facts)
        span = self._lasting(facts, self._on(facts, days))
        if self.future and days is None and span.start < self.now and facts.hour is not None:
            raise Unclear(f"{span.start:%H:%M} has passed today. Which day is meant?")
        if facts.day_offset == 0 and self.now.hour < _DAWN and any(at > DAY for at in readings(facts)):
            raise Unclear("Is that the night that is passing, or the coming one? Give the date.")
        return self._open_ended(facts, span, dated=days is not None)

    def _open_ended(self, facts: Facts, span: Span, dated: bool) -> Span:
        """Apply "after", "before" or "until"."""
        midnight = self._at(span.start.date())
        if facts.after and facts.now and facts.hour is None:
            return Span(max(self.now, span.start), max(span.end, midnight + DAY), vague=True)
        if facts.after and not span.whole_days:
            return Span(span.start, max(span.end, midnight + DAY), vague=True)
        if facts.after:
            raise Unclear("Until when?")
        if facts.before or facts.until:
            start = midnight if dated and not span.whole_days else self.now
            return Span(start, span.start if facts.before else span.end, vague=True)
        return span

    def _range(self, left: Facts, right: Facts, join: int) -> Span:
        if left.until or any(side.has("after", "before", "same_time") for side in (left, right)):
            raise Unclear(ASK_AGAIN)
        first = self._days(left)
        last = self._days(right, first[0] if first else None)
        if left.now or left.hours or left.minutes:
            first = first or (self.now.date(),) * 2
        one_day = first is None or last is None
        left_time, right_time = clock_times(left, right, one_day)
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
        elif facts.now or facts.hours or facts.minutes or facts.only("for_"):
            start = self.now
        else:
            raise Unclear(ASK_AGAIN)
        return Span(*(_elapse(start, facts.hours, facts.minutes),) * 2)

    def _lasting(self, facts: Facts, span: Span) -> Span:
        start = span.start
        if facts.for_hours or facts.for_minutes:
            if span.start != span.end:
                raise Unclear("Starting at what time?")
            other_end = _elapse(start, facts.for_hours, facts.for_minutes)
            return Span(min(start, other_end), max(start, other_end))
        if not facts.has("for_days", "for_weeks", "for_months"):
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
