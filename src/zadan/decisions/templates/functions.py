"""The functions that a template can call without a model: the clock, and a `recall` that finds nothing."""

from datetime import UTC, datetime

from zadan.decisions.templates.grammar import Call

_DATE, _MOMENT = "%A, %d %B, %Y", "%A, %B %d, %Y %I:%M %p"
_CLOCK = {
    "date": _DATE,
    "today": _DATE,
    "isodate": "%Y-%m-%d",
    "now": _MOMENT,
    "utcnow": _MOMENT,
    "time": "%I:%M:%S %p",
    "year": "%Y",
    "month": "%B",
    "monthnumber": "%m",
    "day": "%d",
    "dayofweek": "%A",
    "hour": "%I %p",
    "hournumber": "%H",
    "minute": "%M",
    "second": "%S",
    "timezoneoffset": "%z",
    "timezonename": "%Z",
}


def is_built_in(call: Call) -> bool:
    plugin, function = _plain(call)
    return is_recall(call) or (plugin in ("", "time") and function in _CLOCK)


def is_recall(call: Call) -> bool:
    plugin, function = _plain(call)
    return plugin in ("", "memory", "textmemory") and function == "recall"


def built_in(call: Call, now: datetime) -> str:
    if is_recall(call):
        return ""
    function = _plain(call)[1]
    return (now.astimezone(UTC) if function == "utcnow" else now).strftime(_CLOCK[function])


def _plain(call: Call) -> tuple[str, str]:
    """Level .NET's `TimeSkill.DayOfWeek` and Python's `time.day_of_week`."""
    plugin, _, function = call.name.lower().replace("_", "").rpartition(".")
    return plugin.removesuffix("skill").removesuffix("plugin"), function
