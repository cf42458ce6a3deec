"""What a line is about, for matching it with a persona or with what was just said."""

import re
from functools import lru_cache

from zadan.decisions.terms import terms

_EVERYDAY = """
    like love think know want need get go make say tell talk ask see feel give take good great well really
    people thing something anything anyone one way time day today year old now always never often much lot
    please help should best new
"""
_EVERYDAY_JAPANESE_AND_KOREAN = """
    今日 最近 自分 本当 一番 大好 私 僕 俺 何 誰 人 今 方 事 好 思 言 話 教 聞 見 行 来 知 良
    오늘 요즘 정말 진짜 너무 제일 가장 좋아 좋은 좋을 어떤 어떻 어때 무슨 뭐가 생각 사람 있어 있는 있다
    있을 없어 하는 하고 한다 해요 하면 나는 내가 저는 제가 그리 그런 같아 같은 싶어 싶은 많이 알려
"""


def subject(text: str) -> set[str]:
    """Return the terms of a text that could name its subject."""
    if text.isascii():
        return terms(text) - _everyday(_EVERYDAY)
    # Hiragana, and the ends of Korean words, are grammar that any two texts share.
    content = re.sub("[ぁ-ゖ]+", " ", text)
    pieces = [word[:2] if "가" <= word[0] <= "힣" else word for word in re.findall(r"\w+", content)]
    lone_kanji = {piece for piece in pieces if len(piece) == 1 and "一" <= piece <= "鿿"}
    found = {term for term in terms(" ".join(pieces)) if len(term) > 1 and term[0].isalnum()}
    return (found | lone_kanji) - _everyday(_EVERYDAY + _EVERYDAY_JAPANESE_AND_KOREAN)


@lru_cache(maxsize=256)
def persona_subject(persona: str) -> frozenset[str]:
    return frozenset(subject(persona))


def shared(line: set[str], other: frozenset[str] | set[str]) -> int:
    """Count the line's terms that the other text has, letting "music" find "musician"."""
    openings = {term[:5] for term in other}
    return sum(term[:5] in openings for term in line)


@lru_cache(maxsize=2)
def _everyday(listing: str) -> set[str]:
    return terms(listing) if listing.isascii() else _everyday(_EVERYDAY) | set(listing.split())
