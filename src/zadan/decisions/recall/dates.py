"""The days that a line names, such as "3 May 2023", "in June", "昨日" or "지난주"."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

Span = tuple[float, float]
"""A start and an end, in Unix seconds."""

YEARS_BACK = 10  # How far a date without a year may reach.
DAY = 86_400

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\b(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WRITTEN = (  # The fullest first, because each takes its words out of the line.
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日일])?",
    rf"{_DAY} ?(?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH} (?:the )?{_DAY}\b(?:,? ?{_YEAR})?",
    rf"\b{_MONTH},? (?:of )?{_YEAR}",
    rf"\b(?:in|of|during|last|since|early|late|mid|before|after|and)[ -]{_MONTH}",
    rf"\b{_YEAR}(?:\b|[年년])",
)
_DAYS_AGO = (  # The wording, then the furthest and the nearest day that it may mean.
    (r"day before yesterday|一昨日|おととい|그저께|그제", 2, 2),
    (r"yesterday|last night|昨日|きのう|昨夜|昨晩|어제|어젯밤", 1, 1),
    (r"this morning|earlier today|今朝|오늘 아침", 0, 0),
    (r"last week(?:end)?|a week ago|先週|지난 ?주|저번 ?주", 14, 2),
    (r"last month|a month ago|先月|지난 ?달|저번 ?달", 61, 14),
)


def take_dates(sentence: str, now: datetime) -> tuple[str, list[Span]]:
    """Return a plain sentence without its calendar dates, and when the days that it names were talked of."""
    spans: list[Span] = []
    for pattern in _WRITTEN:
        for match in re.finditer(pattern, sentence):
            spans += _written(match.groupdict(), now)
        sentence = re.sub(pattern, " ", sentence)
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for pattern, furthest, nearest in _DAYS_AGO:
        if re.search(pattern, sentence):
            start, end = midnight - timedelta(furthest), midnight - timedelta(nearest - 1)
            return sentence, [*spans, (start.timestamp(), end.timestamp())]
    return sentence, spans


def _written(parts: dict[str, str | None], now: datetime) -> Iterator[Span]:
    year, month, day = (_number(parts.get(part)) for part in ("year", "month", "day"))
    for each in [year] if year else range(now.year, now.year - YEARS_BACK, -1):
        try:
            start = datetime(each, month or 1, day or 1, tzinfo=now.tzinfo).timestamp()
        except ValueError:
            continue
        days = 1 if day else 31 if month else 366
        # People tell of a day in the week after it, and plan it the day before.
        yield start - DAY, start + (days + 7) * DAY


def _number(part: str | None) -> int:
    if not part:
        return 0
    return int(part) if part.isdigit() else _MONTHS.index(part[:3]) + 1
