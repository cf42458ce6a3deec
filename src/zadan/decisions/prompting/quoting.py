"""Keeping other people's text from passing for a speaker's line, a stage note or a control token."""

import re
from collections.abc import Iterable
from functools import lru_cache

_CONTROL_TOKEN = (
    r"<(?=[|｜]|/?(?:s|think|bos|eos|(?:start|end)_of_turn|<SYS>)>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)
_STAGE_WORDS = r"\w{3,6}day \d|Summary of|Remembered|Back to the|Background\]|Not here|To |The chat"
_LINE_BREAK = r"[\n\r\v\f\x85\u2028\u2029]"


def defuse(text: str) -> str:
    """Break up chat templates' control tokens, which servers would read as the real thing."""
    return re.sub(_CONTROL_TOKEN, "\\g<0>\u200b", text) if "<" in text or "[" in text else text


def quote(text: str, names: Iterable[str]) -> str:
    """Defuse a text, and mark as a quotation any later line of it that poses as somebody else's."""
    text = defuse(text)
    return text if text.isprintable() else _posing_line(tuple(names)).sub("\\g<0>> ", text)


@lru_cache(maxsize=64)
def _posing_line(names: tuple[str, ...]) -> re.Pattern[str]:
    name = "|".join(map(re.escape, names))
    label = rf"(?:{name})[*_ ]{{0,4}}(?:\([^)\n]{{0,120}}\))?[:：]"
    return re.compile(
        rf"{_LINE_BREAK}(?=[ \t*_]{{0,8}}(?:{label}|\[(?:{name}|{_STAGE_WORDS})))", re.IGNORECASE
    )
