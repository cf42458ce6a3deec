"""The vocabulary that every language is translated into."""

from collections.abc import Callable, Mapping, Sequence

import msgspec

Words = Mapping[str, Mapping[str, int]]
"""Patterns, and the facts that each states.

A space in a pattern stands for optional white space. A named group states the fact of that name: it is read
as a number, times the value given beside the pattern if there is one. Besides the fields of `Facts`, a word
may state `join` (TO, FROM or AND), or the `first` and `second` numbers of a date such as 3/4.
"""

AM, PM = 0, 12
DAWN, MORNING, MIDDAY, DAYTIME, AFTERNOON, DUSK, EVENING, NIGHT, LATE_NIGHT = range(9)
THIS, NEXT, LAST, FOLLOWING, PRECEDING = range(5)
TO, FROM, AND = range(3)


class Unclear(Exception):
    """The phrase has no meaning, or more than one. The message is the question to ask."""


class Language(msgspec.Struct, frozen=True):
    words: Words
    number: Callable[[str], int] = int


class Facts(msgspec.Struct, frozen=True):
    """What a phrase, or one end of a range, says."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    weekend: int = 0
    workweek: int = 0
    # Counted from the present one: tomorrow is `day_offset=1`.
    year_offset: int | None = None
    month_offset: int | None = None
    week_offset: int | None = None
    day_offset: int | None = None
    which: int | None = None  # Of a weekday. NEXT and LAST may skip a week; FOLLOWING and PRECEDING never do.
    nth: int | None = None  # A weekday's place in its month, or -1 for the last.
    third: int | None = None  # Early, middle or late in a month.
    edge: int = 0  # The first (1) or last (-1) day of the week, month or year.
    week_of: int = 0  # The whole week around the day named.
    nth_week: int | None = None  # Of the month, or else of the ISO year.
    # "In 3 days", "2 hours ago".
    anchored: int = 0  # Counted from the day named, as in "a week from Friday".
    years: int = 0
    months: int = 0
    weeks: int = 0
    days: int = 0
    hours: int = 0
    minutes: int = 0
    # "For 3 days", "the past 2 weeks".
    for_months: int = 0
    for_weeks: int = 0
    for_days: int = 0
    for_hours: int = 0
    for_minutes: int = 0
    # The time of day.
    now: int = 0
    same_time: int = 0  # "This time tomorrow".
    part: int | None = None
    early: int = 0
    half_day: int | None = None
    hour: int | None = None
    minute: int = 0
    exact: int = 0  # The hour is on the 24-hour clock.
    utc_offset: int | None = None
    # "After 3pm", "before noon", "until Friday".
    after: int = 0
    before: int = 0
    until: int = 0
    number: int | None = None  # A day in "5-7 May", an hour in "5-7pm".

    def has(self, *names: str) -> bool:
        return any(getattr(self, name) != getattr(NOTHING, name) for name in names)

    def only(self, *prefixes: str) -> dict[str, int]:
        """The facts stated, if all of their names start with one of these."""
        stated = {name: getattr(self, name) for name in self.__struct_fields__ if self.has(name)}
        return stated if all(name.startswith(prefixes) for name in stated) else {}


NOTHING = Facts()


def each(template: str, fact: str, patterns: Sequence[str], start: int = 0, **others: int) -> Words:
    """Put each pattern in the template's `@`, numbering the fact from `start`."""
    return {
        template.replace("@", f"(?:{pattern})"): {fact: value, **others}
        for value, pattern in enumerate(patterns, start)
    }


def counted(template: str, number: str, units: Mapping[str, str], sign: int = 1, prefix: str = "") -> Words:
    """Put a number of each unit, such as "3 days", in the template's `@`."""
    return {
        template.replace("@", f"(?P<{prefix}{unit}>{number}) (?:{pattern})"): {prefix + unit: sign}
        for unit, pattern in units.items()
        if prefix + unit in Facts.__struct_fields__
    }


def holidays(dates: Mapping[str, tuple[int, int]]) -> Words:
    """Name days that fall on the same month and day each year."""
    return {pattern: {"month": month, "day": day} for pattern, (month, day) in dates.items()}


def anchored(words: Words) -> Words:
    return {pattern: {**facts, "anchored": 1} for pattern, facts in words.items()}


def positional(text: str, digits: Mapping[str, int], powers: Mapping[str, int]) -> int:
    """Read a numeral built like 二十五, 이십오 or 二〇二七."""
    total = run = 0
    for character in text:
        if character in powers:
            total, run = total + (run or 1) * powers[character], 0
        else:
            run = run * 10 + (digits[character] if character in digits else int(character))
    return total + run
