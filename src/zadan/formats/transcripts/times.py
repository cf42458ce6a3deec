"""Times, as programs and people write them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from zadan.values.errors import InvalidInput
from zadan.values.transcript import UNDATED

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LARGEST_SECONDS = 1e11  # The year 5138. Anything larger counts milliseconds.
_ZONES = {"JST": 9, "KST": 9, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}

# SillyTavern's 2024-6-5 @14h 56m 50s 682ms, and the Japanese and Korean ways to write the same.
_YEAR_FIRST = re.compile(
    r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[.日일]? ?(?:\(\w\))? ?@?"
    r"(?:(午前|午後|오전|오후)? ?(\d\d?) ?[h:時시] ?"
    r"(?:(\d\d?) ?[m:分분]? ?(?:(\d\d?) ?[s秒초]? ?(?:(\d{1,3})ms)?)?)?)?"
)


def read_time(value: object, zone: tzinfo) -> datetime:
    """Read a time, which is in `zone` unless it says otherwise. An empty one is `UNDATED`."""
    text = "" if value is None else " ".join(str(value).split())
    if not text:
        return UNDATED
    try:
        moment = _parsed(text[:100])
        moment = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
        if not 1 < moment.year < 9999:  # Or it could not be shown in every zone.
            raise OverflowError
    except ValueError, ArithmeticError:
        raise InvalidInput(f"{text[:60]!r} is not a time. Write it as 2027-01-05T09:30.") from None
    return moment


def _parsed(text: str) -> datetime:
    if re.fullmatch(r"\d{9,}(\.\d+)?", text) and not re.fullmatch(r"(19|20)\d{12}", text):
        number = float(text)
        return _EPOCH + timedelta(seconds=number if number < _LARGEST_SECONDS else number / 1000)
    if found := _YEAR_FIRST.fullmatch(text):
        half = found[4]
        year, month, day, hour, minute, second, milli = (int(found[n] or 0) for n in (1, 2, 3, 5, 6, 7, 8))
        hour = hour % 12 + 12 * (half in ("午後", "오후")) if half else hour
        return datetime(year, month, day, hour, minute, second, milli * 1000)
    for quick in (datetime.fromisoformat, lambda text: datetime.strptime(text, "%B %d, %Y %I:%M%p")):
        try:
            return quick(text)
        except ValueError:
            continue
    return _freely_written(text)


def _freely_written(text: str) -> datetime:
    from dateutil import parser

    # JavaScript writes "GMT+0900 (Japan Standard Time)", whose sign dateutil would turn around.
    plain = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \(.*\)$", "", text)
    # Whatever is missing or ambiguous comes out differently the second time.
    first = parser.parse(plain, default=datetime(2000, 1, 1), tzinfos=_zone)
    day_first = not re.match(r"\d{4}", plain)
    second = parser.parse(plain, default=datetime(2004, 3, 2), tzinfos=_zone, dayfirst=day_first)
    if first != second:
        raise InvalidInput(f"{text!r} could be more than one day. Write it as 2027-01-05T09:30.")
    return first


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is None and name:
        if name not in _ZONES:
            raise ValueError(name)
        offset = _ZONES[name] * 3600
    return None if offset is None else timezone(timedelta(seconds=offset))
