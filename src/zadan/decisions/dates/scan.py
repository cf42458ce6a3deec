"""Reading a phrase word by word. A word that is not understood leads to a question."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from zadan.decisions.dates.chatter import Word, only_date, without_chatter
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
_ANY_WORD = re.compile(r"(?:[a-z]+|.) ?")
_WHOLE_WORD = "(?!(?<=[a-z])[a-z])"


def scan(phrase: str, *, strict: bool) -> tuple[Facts, int | None, Facts]:
    """The facts before a word such as "to", that word if there is one, and the facts after it."""
    if len(phrase) > MAX_LENGTH:
        raise Unclear(f"That is too long for a date. {ASK_AGAIN}")
    text = _plain(phrase)
    sides: list[dict[str, int]] = [{}, {}]
    join = None
    every = list(_words(text))
    words = every if strict else without_chatter(every)
    for at, word in enumerate(words):
        if word.facts is None:
            rest = "".join(each.text for each in words[at:])
            raise Unclear(f"I don't understand {rest!r} as a date or time. {ASK_AGAIN}")
        for fact, value in word.facts.items():
            if fact == "join" and join is None:
                join = value
            elif fact == "join" or sides[join is not None].setdefault(fact, value) != value:
                raise Unclear(f"{phrase!r} names more than one date or time. {ASK_AGAIN}")
    month_first = _is_month_first(text, sides)
    return _facts(sides[0], month_first), join, _facts(sides[1], month_first)


def as_said(phrase: str, line: str, *, with_hour: bool) -> str:
    """Give the date in the person's line, where a model has put `phrase` in its place.

    Asked to copy "あさって", a small model may write "明日の午後".
    """
    if len(line) > 2 * MAX_LENGTH or _plain(phrase) in _plain(line):
        return phrase
    return only_date(list(_words(_plain(line))), with_hour=with_hour) or phrase


def mentions_a_time(line: str) -> bool:
    return len(line) > 2 * MAX_LENGTH or any(word.tells_of_time for word in _words(_plain(line)))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("_", " ").split())


def _is_month_first(text: str, sides: list[dict[str, int]]) -> bool | None:
    """Tell the order in a date such as 9/2, from the script or from the other end of "8/30-9/2"."""
    if re.search(f"{_KANA_OR_KANJI}|{_HANGUL}", text) or any(side.get("second", 0) > 12 for side in sides):
        return True
    return False if any(side.get("first", 0) > 12 for side in sides) else None


def _words(text: str) -> Iterator[Word]:
    rules = [rule for script in _LANGUAGES if re.search(script, text) for rule in _rules(script)]
    at = 0
    while at < len(text):
        word = _word(text, at, rules)
        yield word
        at += len(word.text)


def _word(text: str, at: int, rules: list[_Rule]) -> Word:
    found = [(match, rule) for rule in rules if (match := rule[0].match(text, at))]
    if not found:
        return Word(_ANY_WORD.findall(text, at)[0], None)
    # The longest match wins, and of equals the one listed last, which is the more particular.
    match, (_, facts, number) = max(reversed(found), key=lambda candidate: candidate[0].end())
    groups = {name: number(group) * facts.get(name, 1) for name, group in match.groupdict().items() if group}
    return Word(match[0], {**facts, **groups})


@cache
def _rules(script: str) -> list[_Rule]:
    language = _LANGUAGES[script]
    return [
        (re.compile(f"(?:{pattern}){_WHOLE_WORD} ".replace(" ", r"\s?")), facts, language.number)
        for pattern, facts in language.words.items()
    ]


def _facts(found: dict[str, int], month_first: bool | None) -> Facts:
    if "first" in found:
        first, second = found.pop("first"), found.pop("second")
        if month_first is None and first != second:
            raise Unclear(f"Is {first}/{second} day/month or month/day? Name the month.")
        order = ("month", "day") if month_first and first <= 12 else ("day", "month")
        for fact, value in zip(order, (first, second), strict=True):
            if found.setdefault(fact, value) != value:
                raise Unclear(f"That names more than one date. {ASK_AGAIN}")
    return Facts(**found)
