"""Dates and times in figures, and the punctuation that all languages share."""

from zadan.decisions.dates.words import AM, PM, TO, Language, Words

_ISO_DATE = r"(?P<year>\d{4})-(?P<month>\d\d?)-(?P<day>\d\d?)"
_CLOCK = r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
_SECONDS = r"(?::[0-5]\d(?:\.\d+)?)?"
_NO_HALF = r"(?! [ap]\.?m|[ap]\b)"


def _number(text: str) -> int:
    """Read digits, or a UTC offset as minutes."""
    if text == "z":
        return 0
    if text[0] in "+-":
        figures = text[1:].replace(":", "")
        return int(text[0] + "1") * (int(figures[:2]) * 60 + int(figures[2:] or 0))
    return int(text)


_WORDS: Words = {
    r"(?P<year>\d{4}) [-/.] (?P<month>\d\d?) [-/.] (?P<day>\d\d?)(?!\d)\.?(?!\.)": {},
    _ISO_DATE: {},
    rf"{_ISO_DATE}(?:t|\s){_CLOCK}{_SECONDS}{_NO_HALF}": {"exact": 1},
    # Without seconds, "09:00-10:00" is a range of hours and not an offset.
    rf"{_ISO_DATE}(?:t|\s){_CLOCK}:\d\d(?:\.\d+)?(?P<utc_offset>z|[+-](?:0\d|1[0-4])(?::?\d\d)?)(?![:\d])": {
        "exact": 1
    },
    rf"{_ISO_DATE}(?:t|\s){_CLOCK}(?P<utc_offset>z|\+\d\d(?::?\d\d)?)": {"exact": 1},
    rf"{_ISO_DATE}t{_CLOCK}(?P<utc_offset>-0[3-9]:[03]0)": {"exact": 1},
    r"(?P<year>\d{4})-?w(?P<nth_week>\d\d)": {},
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)": {},
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)t(?P<hour>\d\d)(?P<minute>\d\d)\d\d(?P<utc_offset>z)?": {
        "exact": 1
    },
    r"(?P<year>\d{4})[-/](?P<month>\d\d?)(?!\d)": {},
    r"(?P<year>(?:19|20|21)\d\d)(?!\d)": {},
    r"(?P<first>\d\d?)/(?P<second>\d\d?)(?!\d)": {},
    r"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<year>\d{4})": {},
    _CLOCK + _SECONDS: {},
    rf"(?=0|9:){_CLOCK}{_SECONDS}{_NO_HALF}": {"exact": 1},
    r"(?P<number>\d\d?)(?!\d)": {},
    r"a\.?m\.?|(?<=\d)a": {"half_day": AM},
    r"p\.?m\.?|(?<=\d)p": {"half_day": PM},
    "(?:utc|gmt)(?! [+-])": {"utc_offset": 0},
    "jst|kst|日本時間|한국 시간": {"utc_offset": 540},
    r"\.\.+|[-/~〜–—―→]": {"join": TO},
    r"""[,.?!@()\[\]"'“”「」、。]""": {},
}

NUMERIC = Language(_WORDS, _number)
