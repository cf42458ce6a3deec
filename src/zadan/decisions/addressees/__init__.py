"""Whom a line speaks to, as against whom it speaks of."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from zadan.decisions.addressees.names import plain, script, spellings
from zadan.decisions.addressees.rules import NAME, Spot, Verdict, rules_for
from zadan.decisions.addressees.speech import ends, own_words, sentences
from zadan.values.cast import Cast, Character

_EVERYONE = (
    "everyone,everybody,every one,all,y'all,yall,guys,folks,friends,team,gang,both,you two,you three,"
    "each of you,みんな,みなさん,みなさま,皆,皆さん,皆様,全員,二人,ふたり,2人,三人,3人,"
    "다들,모두,여러분,얘들,애들,너희,너네,둘 다,셋 다,두 분,세 분"
)
_REACH = 160  # Letters on each side of a name that can bear on it.

_Members = tuple[tuple[str, ...], ...]


class Call(NamedTuple):
    place: int | None  # In the cast. None is everyone.
    sentence: int  # Its place in `spoken(text)`.
    verdict: Verdict


def addressees(text: str, cast: Sequence[Character] | Cast) -> list[Character]:
    """Return the characters that a line speaks to, in cast order.

    "Emily, how is John?" speaks to Emily, "How is Emily?" to nobody, and "Hi everyone" to all.
    """
    characters = cast.characters if isinstance(cast, Cast) else tuple(cast)
    places = {call.place for call in calls(text, tuple(each.names for each in characters))}
    return [each for place, each in enumerate(characters) if place in places or None in places]


def calls(text: str, members: _Members) -> list[Call]:
    """Find the calls in a line, in its order. Each member is given as its name and aliases."""
    pattern, places = _finder(members)
    if not pattern.search(plain(ends(text))):
        return []
    parts = spoken(text)
    found = [
        Call(place, number, verdict)
        for number, sentence in enumerate(parts)
        for place, spot in _spots(sentence, "".join(parts[number + 1 : number + 2]), pattern, places)
        if (verdict := _judge(spot, place))
    ]
    # "Emily, is John coming?" is for Emily, but "Thanks, Emily. And John?" may be for both.
    clear = {call.sentence for call in found if call.place is not None and call.verdict is Verdict.CALL}
    kept = [call for call in found if call.verdict is Verdict.CALL or call.sentence not in clear]
    named = any(call.place is not None for call in kept)
    return [call for call in kept if call.place is not None or call.verdict is Verdict.CALL or not named]


def mentioned(text: str, members: _Members) -> set[int]:
    """Find the places of the members whom a line names at all."""
    pattern, places = _finder(members)
    return {place for place, _ in _spots(ends(text), "", pattern, places) if place is not None}


def spoken(text: str) -> list[str]:
    """Split a line into the sentences that its author says in their own voice."""
    return list(sentences(own_words(ends(text))))


@lru_cache(maxsize=64)
def _finder(members: _Members) -> tuple[re.Pattern[str], dict[str, int | None]]:
    places: dict[str, int | None] = {**dict.fromkeys(_EVERYONE.split(",")), **spellings(members)}
    return re.compile("|".join(map(re.escape, sorted(places, key=len, reverse=True)))), places


def _spots(
    sentence: str, following: str, pattern: re.Pattern[str], places: dict[str, int | None]
) -> Iterator[tuple[int | None, Spot]]:
    uses = [use for use in pattern.finditer(plain(sentence)) if not _inside_a_word(sentence, *use.span())]
    masked, start, spans = "", 0, []
    for use in uses:
        masked += sentence[start : use.start()]
        mask = NAME if places[use[0]] is not None else sentence[use.start() : use.end()]
        spans.append((len(masked), len(masked) + len(mask)))
        masked, start = masked + mask, use.end()
    masked += sentence[start:]
    for use, (left, right) in zip(uses, spans, strict=True):
        before, after = masked[max(0, left - _REACH) : left], masked[right : right + _REACH]
        yield places[use[0]], Spot(before, sentence[use.start() : use.end()], after, following[:_REACH])


def _inside_a_word(text: str, start: int, end: int) -> bool:
    first, last, previous, next_ = text[start], text[end - 1], text[start - 1 : start], text[end : end + 1]
    if previous == "@" and text[start - 2 : start - 1].isascii() and text[start - 2 : start - 1].isalnum():
        return True  # An e-mail address.
    if script(first) == script(previous) in ("alphabet", "katakana"):
        return True
    return script(last) == script(next_) in ("alphabet", "katakana") and next_ != "ー"


def _judge(spot: Spot, place: int | None) -> Verdict:
    around = spot.before + spot.after
    rules = rules_for(around if place is not None and any(map(str.isalpha, around)) else spot.name)
    if spot.before.endswith("@"):
        opens = not any(map(str.isalpha, spot.before))
        as_if_typed = rules.judge(spot._replace(before=spot.before[:-1]))
        return Verdict.CALL if opens else max(as_if_typed, Verdict.LIKELY)
    return rules.judge_everyone(spot) if place is None else rules.judge(spot)
