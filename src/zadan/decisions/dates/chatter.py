"""Telling the rest of a question ("do I have any classes …", 「…に打ち合わせある？」) from its date."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

# Any of these among the words left out could change what the date means.
_DOUBT = re.compile(
    r"\d|n't|\b(?:not|except|excluding|but|other|besides|instead|every|each|since|following|prior|lunar"
    r"|(?:day|week|month|year|fortnight)s?)\b|^(?:of|in) "
    "|以外|除|なく|ほか|他|毎|旧暦|翌|前|次|週|말고|빼고|제외|아니|아닌|다른|마다|매주|음력|다음|지나"
)
_FROM_TODAY = {"day_offset", "week_offset", "month_offset"}
_PINS = {*_FROM_TODAY, "weekday", "weekend", "day"}
_TIMES = {"hour", "part"}
_PERHAPS_A_ZONE = re.compile("[a-z]|時間|시간|기준")  # "3pm in Lisbon", 「15時に現地時間で」
# These may lean on the words left out, as in "the day before the exam".
_LEANING = {"anchored", "after", "before", "number", "years", "months", "weeks", "days"}


class Word(NamedTuple):
    text: str  # With the space after it.
    facts: Mapping[str, int] | None  # None if it is unknown.

    @property
    def tells_of_time(self) -> bool:
        return self.facts is not None and bool(self.facts.keys() - {"join"})


def without_chatter(words: Sequence[Word]) -> Sequence[Word]:
    """Drop the words around a date if it stands without them. Otherwise keep them all."""
    dated = [at for at, word in enumerate(words) if word.tells_of_time]
    if not dated:
        return words
    head, date, tail = words[: dated[0]], words[dated[0] : dated[-1] + 1], words[dated[-1] + 1 :]
    facts = _stated(date)
    if facts & _LEANING or not facts & _PINS:
        return words
    if "hour" in facts and _PERHAPS_A_ZONE.search(_text([*head, *tail])):
        return words
    # The nearest word on each side stays if it is known, as it may be a "from" or an "until".
    if _is_chatter(head) and _starts_after(head, date[0]):
        head = _known(head[-1:])
    if _is_chatter(tail) and _ends_before(date[-1], tail[0]):
        tail = _known(tail[:1])
    return [*head, *date, *tail]


def only_date(words: Sequence[Word], *, with_hour: bool) -> str | None:
    """Give the one run of words that names a day, unless the others might add to it or change it."""
    runs = [list(run) for _, run in groupby(words, lambda word: word.facts is None)]
    facts = [_stated(run) for run in runs]
    dated = [at for at, stated in enumerate(facts) if stated & _PINS]
    if len(dated) != 1 or (with_hour and not facts[dated[0]] & _TIMES):
        return None
    date, stated = runs.pop(dated[0]), facts.pop(dated[0])
    rest = _text([word for run in runs for word in run])
    is_doubtful = stated & _LEANING or _DOUBT.search(rest) or any(each & _TIMES for each in facts)
    telling = [at for at, word in enumerate(date) if word.facts]
    return None if is_doubtful else _text(date[telling[0] : telling[-1] + 1]).strip()


def _starts_after(head: Sequence[Word], first: Word) -> bool:
    """Tell whether the words before a date are no part of it, unlike "Easter Monday" or 「試験の翌週」."""
    facts, before = (first.facts or {}).keys(), head[-1]
    if _text(head).isascii():
        return before.facts is not None or bool(facts & {*_FROM_TODAY, "which"})
    is_whole_word = before.facts is not None or before.text.endswith(" ")  # Not the 明日 of 説明日.
    return before.text.strip() in ("、", ",") or ("day_offset" in facts and is_whole_word)


def _ends_before(last: Word, following: Word) -> bool:
    """Tell whether a date's last word is its own, unlike those of "10th anniversary" or 「朝倉さん」."""
    return following.facts is not None or (last.text.endswith(" ") and "day" not in (last.facts or ()))


def _is_chatter(words: Sequence[Word]) -> bool:
    return len(_known(words)) < len(words) and not _DOUBT.search(_text(words))


def _stated(words: Sequence[Word]) -> set[str]:
    return {fact for word in words for fact in word.facts or ()}


def _known(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if word.facts is not None]


def _text(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words)
