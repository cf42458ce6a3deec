"""Reading a phrase word by word. Every character must be understood, or the answer is a question."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from zadan.decisions.dates.english import ENGLISH
from zadan.decisions.dates.japanese import JAPANESE
from zadan.decisions.dates.korean import KOREAN
from zadan.decisions.dates.numeric import NUMERIC
from zadan.decisions.dates.words import Facts, Unclear

MAX_LENGTH = 120
ASK_AGAIN = "Which date and time is meant?"

_Rule = tuple[re.Pattern[str], Mapping[str, int], Callable[[str], int]]
_KANA_OR_KANJI, _HANGUL = "[ぁ-ヿ一-鿿]", "[가-힣]"
_LANGUAGES = {"[a-z]": ENGLISH, _KANA_OR_KANJI: JAPANESE, _HANGUL: KOREAN, "": NUMERIC}
_WHOLE_WORD = "(?!(?<=[a-z])[a-z])"


def scan(phrase: str) -> tuple[Facts, int | None, Facts]:
    """The facts before a word such as "to", that word if there is one, and the facts after it."""
    if len(phrase) > MAX_LENGTH:
        raise Unclear(f"That is too long for a date. {ASK_AGAIN}")
    text = " ".join(unicodedata.normalize("NFKC", phrase).lower().replace("’", "'").replace("_", " ").split())
    sides: list[dict[str, int]] = [{}, {}]
    join = None
    for word in _words(text):
        for fact, value in word.items():
            if fact == "join" and join is None:
                join = value
            elif fact == "join" or sides[join is not None].setdefault(fact, value) != value:
                raise Unclear(f"{phrase!r} names more than one date or time. {ASK_AGAIN}")
    month_first = any(re.search(script, text) for script in (_KANA_OR_KANJI, _HANGUL))
    return _facts(sides[0], month_first), join, _facts(sides[1], month_first)


def _words(text: str) -> Iterator[dict[str, int]]:
    rules = [rule for script in _LANGUAGES if re.search(script, text) for rule in _rules(script)]
    at = 0
    while at < len(text):
        found = [(match, rule) for rule in rules if (match := rule[0].match(text, at))]
        if not found:
            raise Unclear(f"I don't understand {text[at:]!r} as a date or time. {ASK_AGAIN}")
        # The longest match wins, and of equals the one listed last, which is the more particular.
        match, (_, facts, number) = max(reversed(found), key=lambda candidate: candidate[0].end())
        groups = {name: group for name, group in match.groupdict().items() if group}
        yield {**facts, **{name: number(group) * facts.get(name, 1) for name, group in groups.items()}}
        at = match.end()


@cache
def _rules(script: str) -> list[_Rule]:
    language = _LANGUAGES[script]
    return [
        (re.compile(f"(?:{pattern}){_WHOLE_WORD} ".replace(" ", r"\s?")), facts, language.number)
        for pattern, facts in language.words.items()
    ]


def _facts(found: dict[str, int], month_first: bool) -> Facts:
    if "first" in found:
        first, second = found.pop("first"), found.pop("second")
        if not month_first and first != second and max(first, second) <= 12:
            raise Unclear(f"Is {first}/{second} day/month or month/day? Name the month.")
        for fact, value in zip(
            ("day", "month") if first > 12 else ("month", "day"), (first, second), strict=True
        ):
            if found.setdefault(fact, value) != value:
                raise Unclear(f"That names more than one date. {ASK_AGAIN}")
    return Facts(**found)
