"""English words for dates and times."""

# Word lists read better as sentences than as one word a line.
# ruff: noqa: SIM905

from zadan.decisions.dates import words as w
from zadan.decisions.dates.words import Language, Words, anchored, counted, each, holidays

_CARDINALS = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|"
    "sixteen|seventeen|eighteen|nineteen"
).split("|")
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
_VALUES = (
    {word: value for value, word in enumerate(_CARDINALS)}
    | {word: value for value, word in enumerate(_ORDINALS, 1)}
    | _TENS
    | {"thirtieth": 30, "a": 1, "an": 1, "couple": 2, "quarter": 15, "half": 30}
)


def _number(text: str) -> int:
    if text[0].isdigit():
        return int(text.rstrip("stndrh"))
    return sum(_VALUES[word] for word in text.replace("-", " ").split())


_ONES, _TEN = "|".join(_CARDINALS[:0:-1]), "|".join(_TENS)
_SPELLED = rf"(?:{_TEN})(?:[-\s](?:{'|'.join(_CARDINALS[1:10])}))?|{_ONES}"
_COUNT = rf"\d+|{_SPELLED}|an?|couple"
_NTH = rf"\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[-\s])?(?:{'|'.join(_ORDINALS)})|thirtieth"
_HOUR = rf"(?P<hour>\d\d?|{_ONES})"
_CLOCK = rf"{_HOUR}(?:[:.\s](?P<minute>[0-5]\d|{_SPELLED}))?"
_MINUTES = r"(?P<minute>quarter|half|twenty[-\s]five|twenty|ten|five|\d\d?(?= min)|\d\d?(?= past))"
_NOT_A_TIME = r"(?![:\d]|\.\d|st|nd|rd|th| [ap]\.?m| o'clock)"

_WEEKDAYS = "mon(?:day)? tue(?:sday|s)? wed(?:nesday|s)? thu(?:rsday|rs|r)? fri(?:day)? sat(?:urday)?".split()
_WEEKDAYS += ["sun(?:day)?"]
_MONTHS = """jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:tember|t)?
oct(?:ober)? nov(?:ember)? dec(?:ember)?""".split()
_A_WEEKDAY = rf"(?= (?:{'|'.join(_WEEKDAYS)}|weekend)\b)"
_IN_A_MONTH = (
    rf"(?= (?:{'|'.join(_WEEKDAYS)}) (?:of|in) (?!next week|this week|last week|the (?:mor|aft|eve)))"
)
_NAMED = {"years": "years?", "months": "months?", "weeks": "weeks?|wks?", "days": "days?"}
_NAMED |= {"hours": "hours?|hrs?|h", "minutes": "minutes?|mins?"}
_UNITS = {unit: f"(?:of )?(?:{pattern})" for unit, pattern in _NAMED.items()}
_WHICH = ["last|previous", "this|current", "next|(?:this )?(?:up)?coming|following"]

_DAYS: Words = {
    **each("@", "day_offset", ["day before yesterday", "yesterday", "today"], -2),
    **each("@", "day_offset", ["tomm?orr?ow|tmrw?|tmw|tomo|2morrow", "day after tomm?orr?ow"], 1),
    **each("@", "weekday", _WEEKDAYS),
    **each(f"@{_A_WEEKDAY}", "which", ["this|this coming", "next", "last", "(?:up)?coming"]),
    f"(?:this past|past|previous){_A_WEEKDAY}": {"which": w.PRECEDING},
    **each("@ (?:week|wk)", "week_offset", _WHICH, -1),
    **each("@ month", "month_offset", _WHICH, -1),
    **each("@ year", "year_offset", _WHICH, -1),
    **each("@", "week_offset", ["week before last"], -2),
    **each("@", "week_offset", ["week after next"], 2),
    **each("@", "month_offset", ["month after next"], 2),
    "(?:the|my) week(?! after| before| ahead| of)": {"week_offset": 0},
    "(?:the|my) month(?! after| before| of)": {"month_offset": 0},
    "the year": {"year_offset": 0},
    "my day": {"day_offset": 0},
    "week (?:of|starting|beginning|commencing)": {"week_of": 1},
    f"(?P<nth_week>{_NTH}) week (?:of|in)": {},
    "weekend|wke?nd": {"weekend": 1},
    "weekend after next": {"weekend": 1, "week_offset": 2},
    "weekdays|work(?:ing)? week": {"workweek": 1},
    **each("@", "month", _MONTHS, 1),
    **each(rf"@\.? (?P<day>\d\d?){_NOT_A_TIME}", "month", _MONTHS, 1),
    **each(r"(?P<day>\d\d?) (?:of )?@", "month", _MONTHS, 1),
    f"(?P<day>{_NTH})": {},
    f"(?P<nth>[1-5](?:st|nd|rd|th)|{'|'.join(_ORDINALS[:5])}){_A_WEEKDAY}": {},
    f"(?:last|final){_IN_A_MONTH}": {"nth": -1},
    "(?:end|last day) of": {"edge": -1},
    "(?:start|beginning|first day) of": {"edge": 1},
    **each(f"@(?= (?:{'|'.join(_MONTHS)}|next month|this month))", "third", ["early", "mid-?", "late"]),
    "rest of|remainder of|later": {"after": 1, "now": 1},
    **holidays({"new year'?s(?: day)?": (1, 1), "valentine'?s(?: day)?": (2, 14), "halloween": (10, 31)}),
    **holidays({"(?:christmas|xmas) eve": (12, 24), "(?:christmas|xmas)(?: day)?": (12, 25)}),
    **holidays({"boxing day": (12, 26), "new year'?s eve|nye": (12, 31)}),
}

_AMOUNTS: Words = {
    **counted("in (?:a )?@(?:'? time)?", _COUNT, _UNITS),
    **counted("@ later", _COUNT, _UNITS),
    **counted("after @", _COUNT, _UNITS),
    **counted("@ ago", _COUNT, _UNITS, -1),
    **anchored(counted("(?:in )?@ (?:from|after)", _COUNT, _UNITS)),
    **anchored({f"(?P<weeks>{_COUNT}) weeks?(?= today| tomorrow)": {}}),
    **anchored({r"(?<=day\s)after next": {"weeks": 1, "which": w.FOLLOWING}}),
    **anchored(counted("@ before", _COUNT, _UNITS, -1)),
    **anchored({"day after": {"days": 1}, "day before": {"days": -1}}),
    **counted("@", _COUNT, {unit: _UNITS[unit] for unit in ("hours", "minutes")}, prefix="for_"),
    **counted("(?:for|next|coming|within) @", _COUNT, _UNITS, prefix="for_"),
    **counted("(?:past|last|previous) @", _COUNT, _UNITS, -1, "for_"),
    "past week": {"for_weeks": -1},
    "past month": {"for_months": -1},
    "week ahead": {"for_weeks": 1},
    "next hour": {"for_hours": 1},
    "in a fortnight": {"weeks": 2},
    "in half an hour": {"minutes": 30},
    "for half an hour": {"for_minutes": 30},
    f"in (?P<hours>{_COUNT}) (?:hours? and a half|and a half hours)": {"minutes": 30},
    f"for (?P<for_hours>{_COUNT}) (?:hours? and a half|and a half hours)": {"for_minutes": 30},
    f"in (?P<hours>{_COUNT}) hours? (?:and )?(?P<minutes>{_COUNT}) min(?:ute)?s?": {},
    f"for (?P<for_hours>{_COUNT}) hours? (?:and )?(?P<for_minutes>{_COUNT}) min(?:ute)?s?": {},
}

_PARTS = {
    "early morning|dawn": w.DAWN,
    "morning|morn": w.MORNING,
    "lunch(?: time)?": w.MIDDAY,
    "daytime|during the day": w.DAYTIME,
    "afternoon|arvo": w.AFTERNOON,
    "late afternoon": w.DUSK,
    "evening": w.EVENING,
    "night|nite": w.NIGHT,
}

_TIMES: Words = {
    **{pattern: {"part": part} for pattern, part in _PARTS.items()},
    **{f"this (?:{pattern})": {"part": part, "day_offset": 0} for pattern, part in _PARTS.items()},
    "first thing": {"part": w.MORNING},
    "early": {"early": 1},
    "toni(?:ght|te)": {"part": w.NIGHT, "day_offset": 0},
    "last night": {"part": w.NIGHT, "day_offset": -1},
    "(?:this|same) time": {"same_time": 1},
    "(?:right )?now": {"now": 1},
    "(?:12 )?(?:noon|midday)": {"hour": 12, "exact": 1},
    "(?:12 )?midnight": {"hour": 24, "exact": 1},
    rf"{_CLOCK}(?= [ap]\.?m\b|(?<=\d)[ap]\b| in the| at night)": {},
    rf"at {_CLOCK}(?![:\d]| (?:past|to|min|o'?clock))(?<!0\d:\d\d)(?<!9:\d\d)": {},
    f"{_HOUR} o'?clock": {},
    f"{_MINUTES} (?:min(?:ute)?s? )?past {_HOUR}": {},
    f"{_MINUTES} (?:min(?:ute)?s? )?to {_HOUR}": {"minute": -1},
    "after": {"after": 1},
    "before": {"before": 1},
    "by": {"until": 1},
}

_GLUE: Words = {
    "to|until|till?|through|thru|up to": {"join": w.TO},
    "and|&": {"join": w.AND},
    "the|on|at|in|of|for|from|between|during|over|around|about|starting|sharp|a(?= quarter| couple)|'s": {},
    "all(?:-| )day|all|whole|entire": {},
    "what|is|are|am i|do|does|i|we|have|got|my|me|show|tell|list": {},
    "check|can|you|please|there|any(?:thing)?": {},
    "schedule|calendar|agenda|(?:plan|event|appointment|meeting)s?|planned|happening|doing|free|busy": {},
    "some time|looks? like|how|ish|did|was|will|be|going|coming up|available|booked|scheduled": {},
    "may (?:i|we)|(?:am i|are we) up to|what's up|whats": {},
}

ENGLISH = Language({**_DAYS, **_AMOUNTS, **_TIMES, **_GLUE}, _number)
