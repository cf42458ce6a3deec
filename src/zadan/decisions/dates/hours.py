"""Which time of day a phrase names, as time on the clock since midnight."""

from datetime import timedelta

from zadan.decisions.dates import words as w
from zadan.decisions.dates.words import Facts, Unclear

_PARTS = {
    w.DAWN: (0, 7),
    w.MORNING: (0, 12),
    w.MIDDAY: (11, 14),
    w.DAYTIME: (9, 18),
    w.AFTERNOON: (12, 18),
    w.DUSK: (16, 19),
    w.EVENING: (17, 24),
    w.NIGHT: (18, 24),
    w.LATE_NIGHT: (22, 29),
}
# The first of the twelve hours that a clock time can mean in each part: "1 at night" is 25:00.
_TWELVE_HOURS_FROM = {w.DAWN: 0, w.MORNING: 0, w.MIDDAY: 8, w.DAYTIME: 7, w.AFTERNOON: 12, w.DUSK: 12}
_TWELVE_HOURS_FROM |= {w.EVENING: 13, w.NIGHT: 18, w.LATE_NIGHT: 18}
_LATEST_HOUR = 29  # Japanese counts on past midnight: 25時 is 1 a.m.


def part_of_day(facts: Facts) -> tuple[timedelta, timedelta] | None:
    part = facts.part
    if part is None and facts.half_day is not None:
        part = w.MORNING if facts.half_day == w.AM else w.AFTERNOON
    if facts.early:
        if part != w.MORNING:
            raise Unclear("Which days or hours are meant by early?")
        part = w.DAWN
    if part is None:
        return None
    start, end = _PARTS[part]
    return timedelta(hours=start), timedelta(hours=end)


def readings(facts: Facts) -> list[timedelta]:
    """Every time that the clock time could mean, earliest first."""
    if facts.hour is None:
        return []
    if facts.hour > _LATEST_HOUR or abs(facts.minute) > 59:
        raise Unclear("There is no such time. What time is meant?")
    return [timedelta(hours=hour, minutes=facts.minute) for hour in _hours(facts, facts.hour)]


def settle(times: list[timedelta]) -> timedelta:
    """The one reading. Ten, eleven and twelve o'clock are by day; an earlier hour could be either."""
    if len(times) > 1 and times[0] < timedelta(hours=10):
        raise Unclear(f"Is that {' or '.join(str(time)[:-3].zfill(5) for time in times)}?")
    return times[0]


def _hours(facts: Facts, hour: int) -> list[int]:
    at_night = facts.part in (w.NIGHT, w.LATE_NIGHT)
    if hour > 12:
        if hour < 24 and (facts.half_day == w.AM or facts.part in (w.DAWN, w.MORNING)):
            raise Unclear(f"{hour}:00 is not in the morning. What time is meant?")
        return [hour]
    if facts.half_day is not None:
        return [hour % 12 + (24 if at_night and facts.half_day == w.AM else facts.half_day)]
    if facts.part == w.MORNING and hour == 12:
        raise Unclear("Is that noon or midnight?")
    if facts.part is not None:
        first = _TWELVE_HOURS_FROM[facts.part]
        return [first + (hour - first) % 12]
    return [hour] if facts.exact or hour == 0 else [hour, hour + 12]
