"""What the two ends of a range tell about each other."""

from datetime import timedelta

from msgspec.structs import replace

from zadan.decisions.dates.days import DAY
from zadan.decisions.dates.hours import readings, settle
from zadan.decisions.dates.words import NOTHING, Facts, Unclear

_DATE_FACTS = ("year", "month", "year_offset", "month_offset", "week_offset")


def fill_in(left: Facts, right: Facts) -> tuple[Facts, Facts]:
    """Let each end of a range supply what the other leaves out, as in "5-7 May" and "May 5-7"."""
    left, right = _place_number(left, right), _place_number(right, left)
    wider = {name: getattr(right, name) for name in _DATE_FACTS if getattr(right, name) is not None}
    if left.month is not None and right.year is not None and left.year is None:
        left = replace(left, year=right.year - (left.month > (right.month or 12)))
    elif (left.day is not None or left.weekday is not None) and not left.has(*_DATE_FACTS, "which"):
        shared = left.day <= (right.day or 0) if left.day is not None else right.week_offset is not None
        left = replace(left, **wider) if shared else left
    if left.utc_offset is None or right.utc_offset is None:
        offset = right.utc_offset if left.utc_offset is None else left.utc_offset
        left, right = (
            side if side == NOTHING else replace(side, utc_offset=offset) for side in (left, right)
        )
    return left, right


def _place_number(facts: Facts, other: Facts) -> Facts:
    if facts.number is None:
        return facts
    alone = replace(facts, number=None)
    if facts.day is None and (facts.month or (other.day and not other.has("hour", "number"))):
        return replace(alone, day=facts.number)
    if facts.hour is not None or alone == other == NOTHING:
        raise Unclear(f"Is {facts.number} a day or a time?")
    return replace(alone, hour=facts.number)


def clock_times(left: Facts, right: Facts, one_day: bool) -> tuple[timedelta | None, timedelta | None]:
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
