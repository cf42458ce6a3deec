"""How much a line wants from the past, judged from its wording."""

import re
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from itertools import takewhile

from zadan.decisions.recall import wording
from zadan.decisions.terms import plain

MOST_TOKENS = 2400
_READ = 500  # Characters read at each end of a long line: a question comes before or after a paste.
_INTERJECTION = 24  # Characters before a question that still leave it the point of the line.


class Need(IntEnum):
    NONE = 0
    PASSING = 1  # A question that keeps the talk going: "That sounds like a lot of fun! Any tips?"
    PERSONAL = 2  # A question about the listener, who may have told it before: "Where do you work?"
    PLAIN = 3  # A question of fact, which the chat may have settled: "Where is the key?"
    OUTRIGHT = 4  # A question about what was said, the asker or a third party: "What's my dog's name?"


def calls_for_recall(text: str, names: Sequence[str]) -> bool:
    """Tell whether a line is worth a look through the old messages."""
    return any(need for _, need in sentences(text, names))


def recall_budget(prompt_cap: int) -> int:
    """Return the most that recalled lines may take, leaving room for the rules and the latest lines."""
    return min(MOST_TOKENS, prompt_cap * 2 // 3)


def sentences(text: str, names: Collection[str]) -> list[tuple[str, Need]]:
    """Split a line into plain sentences without their vocatives, each with what it needs."""
    ends = text if len(text) <= 2 * _READ else f"{text[:_READ]}\n{text[-_READ:]}"
    found = re.split(r"(?<=[!?。\n])(?![!?\"”」])|(?<=\w\w\.)(?<!mr\.|ms\.|dr\.|st\.|rs\.)\s", plain(ends))
    said = [_without_vocatives(sentence.strip(), names) for sentence in found]
    said = [sentence for sentence in said if any(map(str.isalnum, sentence))]
    lead_in = takewhile(lambda sentence: not wording.ASKS(sentence), said)
    direct = sum(map(len, lead_in)) <= _INTERJECTION
    return [(sentence, _need(sentence, names, direct)) for sentence in said]


def named(sentence: str, names: Iterable[str]) -> list[str]:
    """Return the names that a plain sentence holds."""
    return [name for name in names if plain(name) in sentence and re.search(name_pattern(name), sentence)]


def name_pattern(name: str) -> str:
    return rf"(?<![a-z0-9]){re.escape(plain(name))}(?![a-z0-9])"


def _need(sentence: str, names: Collection[str], direct: bool) -> Need:
    if wording.LOOKS_BACK(sentence):
        return Need.OUTRIGHT
    if not wording.ASKS(sentence):
        return Need.PLAIN if wording.WANTS_MINE(sentence) else Need.NONE
    about_listener = wording.YOU(sentence)
    if named(sentence, names) and not about_listener:
        return Need.OUTRIGHT
    if wording.CHATS(sentence):
        return Need.PASSING
    if wording.ME(sentence) and (direct or not about_listener):
        return Need.OUTRIGHT
    if not direct:
        return Need.PASSING
    return Need.PERSONAL if about_listener else Need.PLAIN


def _without_vocatives(sentence: str, names: Iterable[str]) -> str:
    for name in named(sentence, names):
        called = rf"{name_pattern(name)}(?:さん|くん|君|ちゃん| ?씨|님|[아야])?"
        lead = r"(?:^|[,、] ?|\b(?:hey|hi|hello|wow|thanks) )"
        end = r"(?:[,、:]|(?=\W*$| (?:wh|how)))"
        sentence = re.sub(f"@{called}|{lead}{called}{end}", " ", sentence)
    return sentence.strip()
