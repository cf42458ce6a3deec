"""Which days a phrase names. Weeks run from Monday to Sunday."""

from calendar import monthrange
from datetime import date, timedelta

from zadan.decisions.dates.words import FOLLOWING, LAST, NEXT, PRECEDING, Facts, Unclear

Days = tuple[date, date]  # The first and the last.

DAY = timedelta(days=1)
_THURSDAY, _SATURDAY = 3, 5


def named_days(facts: Facts, today: date, earliest: date, base: date) -> Days | None:
    """The days named, if any.

    A date without a year is the first on or after `earliest`, and a bare weekday or day of the month is the
    first on or after `base`.
    """
    period = _period(facts, today, earliest, base)
    if facts.anchored:
        period = _shifted(facts, _weekdays(facts, period, base), base)
    elif facts.weeks and _by_weekday(facts) and not period:  # 「2週間後の金曜」
        period = _within_week(facts, _week(today + timedelta(weeks=facts.weeks)))
    else:
        period = _weekdays(facts, _shifted(facts, period, today), base)
    return _week(period[0]) if period and facts.week_of else period


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def spell(day: date) -> str:
    """A date with its weekday, in English whatever the system's locale."""
    return f"{('Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun')[day.weekday()]} {day}"


def _period(facts: Facts, today: date, earliest: date, base: date) -> Days | None:
    """The narrowest of the day, week, month and year named, which must agree with each other."""
    periods = []
    if facts.day_offset is not None:
        periods.append((today + facts.day_offset * DAY,) * 2)
    if facts.week_offset is not None:
        week = _week(today + timedelta(weeks=facts.week_offset))
        periods.append(_edge(week, facts.edge) if facts.edge > 0 else week)
    if dated := _dated(facts, today, earliest, periods[0][0] if periods else base):
        periods.append(dated)
    if not periods:
        return None
    first, last = max(period[0] for period in periods), min(period[1] for period in periods)
    if first > last or (facts.week_offset is not None and (facts.edge < 0 or facts.third is not None)):
        raise Unclear("Which day is meant?")
    return first, last


def _dated(facts: Facts, today: date, earliest: date, base: date) -> Days | None:
    year = facts.year if facts.year_offset is None else today.year + facts.year_offset
    in_a_month = any(fact is not None for fact in (facts.day, facts.third, facts.nth, facts.nth_week))
    if facts.month_offset is not None:
        month = add_months(today, facts.month_offset)
        if facts.month not in (None, month.month) or year not in (None, month.year):
            raise Unclear("Which month is meant?")
        return _in_month(facts, month.year, month.month)
    if facts.month is not None and year is not None:
        return _in_month(facts, year, facts.month)
    if facts.month is not None:
        return _first_from(earliest, facts, [date(earliest.year + n, facts.month, 1) for n in range(9)])
    if year is not None:
        if facts.nth_week is not None:
            return _week(date.fromisocalendar(year, facts.nth_week, 1))
        if in_a_month:
            raise Unclear("In which month?")
        return _edge((date(year, 1, 1), date(year, 12, 31)), facts.edge)
    if in_a_month or (facts.edge and facts.week_offset is None and facts.day_offset is None):
        return _first_from(base, facts, [add_months(base, n) for n in range(3)])
    return None


def _first_from(earliest: date, facts: Facts, months: list[date]) -> Days:
    for month in months:
        if (facts.day or 0) <= monthrange(month.year, month.month)[1]:
            days = _in_month(facts, month.year, month.month)
            if days[1] >= earliest:
                return days
    raise Unclear("There is no such date. Which day is meant?")


def _in_month(facts: Facts, year: int, month: int) -> Days:
    days = [date(year, month, day + 1) for day in range(monthrange(year, month)[1])]
    if facts.day is not None:
        return (date(year, month, facts.day),) * 2
    if facts.nth is not None:
        matching = [day for day in days if day.weekday() == facts.weekday]
        if not facts.nth or abs(facts.nth) > len(matching):
            raise Unclear("That month has no such day. Which day is meant?")
        return (matching[facts.nth - 1 if facts.nth > 0 else -1],) * 2
    if facts.nth_week is not None:
        return _nth_week(days, facts.nth_week)
    if facts.third is not None:
        days = (days[:10], days[10:20], days[20:])[facts.third]
    return _edge((days[0], days[-1]), facts.edge)


def _nth_week(month: list[date], nth: int) -> Days:
    """A week belongs to the month that holds most of it, which is the month of its Thursday."""
    thursdays = [day for day in month if day.weekday() == _THURSDAY]
    if not 0 < nth <= len(thursdays):
        raise Unclear("Which days of that month are meant?")
    return _week(thursdays[nth - 1])


def _edge(days: Days, edge: int) -> Days:
    return (days[edge < 0],) * 2 if edge else days


def _week(day: date) -> Days:
    monday = day - day.weekday() * DAY
    return monday, monday + 6 * DAY


def _within_week(facts: Facts, week: Days) -> Days:
    if facts.weekday is not None:
        return (week[0] + facts.weekday * DAY,) * 2
    saturday = week[0] + _SATURDAY * DAY
    return (saturday, week[1]) if facts.weekend else (week[0], saturday - DAY)


def _shifted(facts: Facts, period: Days | None, today: date) -> Days | None:
    if not (facts.years or facts.months or facts.weeks or facts.days):
        return period
    if period and period[0] != period[1]:
        raise Unclear("Counting from which day?")
    day = add_months(period[0] if period else today, 12 * facts.years + facts.months)
    return (day + timedelta(facts.days, weeks=facts.weeks),) * 2


def _by_weekday(facts: Facts) -> bool:
    return bool(facts.weekday is not None or facts.weekend or facts.workweek)


def _weekdays(facts: Facts, period: Days | None, base: date) -> Days | None:
    if not _by_weekday(facts):
        return period
    if period is None:
        return _relative_weekday(facts, base)
    first, last = period
    if period == _week(first):
        return _within_week(facts, period)
    if first != last:
        raise Unclear(f"Which day between {first} and {last} is meant?")
    days = _within_week(facts, _week(first))
    if not days[0] <= first <= days[1]:
        raise Unclear(f"The date and the weekday disagree: it is {spell(first)}. Which day is meant?")
    return period


def _relative_weekday(facts: Facts, today: date) -> Days:
    before, this, after = (_within_week(facts, _week(today + timedelta(weeks=n))) for n in (-1, 0, 1))
    # "Next Friday", said on a Tuesday, is this week's to some people and next week's to others.
    if facts.which == NEXT and this[0] > today:
        raise Unclear(f"Is that {spell(this[0])} or {spell(after[0])}?")
    if facts.which == LAST and this[1] < today:
        raise Unclear(f"Is that {spell(this[0])} or {spell(before[0])}?")
    if facts.which in (LAST, PRECEDING):
        return this if this[1] < today else before
    if facts.which in (NEXT, FOLLOWING):
        return this if this[0] > today else after
    return this if this[1] >= today else after
