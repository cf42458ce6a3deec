"""The terms under which a text is indexed, in languages with and without spaces between words.

Stored indexes are made of these terms, so a change here needs a migration that empties them.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from Stemmer import Stemmer

LONGEST_TERM = 32

# Ranges this wide take milliseconds to compile, so `re` compiles them on first use.
KANJI = "々\u3400-\u9fff"
KANA = "ぁ-ゖァ-ヺー"
HANGUL = "가-힣"
UNSPACED = KANJI + KANA + HANGUL

_STOP_WORDS = """
    a about after again all also am an and any are aren as at be because been before being both but by can
    could couldn d did didn do does doesn doing don for from had hadn has hasn have haven having he her here
    hers him his how i if in into is isn it its just ll m me more most my no not of on or our out over re s
    she should shouldn so some such t than that the their them then there these they this those to too up us
    ve very was wasn we were weren what when where which while who whom whose why will with would wouldn you
    your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_PLAINER = dict.fromkeys(range(0x300, 0x370), "") | {ord("’"): "'"}  # Accents and the curly apostrophe.
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


def terms(text: str) -> set[str]:
    """Return the stems of a text's words, and the pieces of its Japanese and Korean."""
    folded = fold(text)
    found = set(stems(word for word in words(folded) if word not in STOP_WORDS))
    for run in runs(folded):
        found.update(pairs(run), filter(stands_alone, run))
        if is_hangul(run[0]):
            found.add(opening(run))
    return found


def plain(text: str) -> str:
    """Remove differences of width, case and accent."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).casefold().translate(_PLAINER))


def fold(text: str) -> str:
    """Make a text `plain` and spell its katakana in hiragana, so that ネコ finds ねこ."""
    return text.lower() if text.isascii() else plain(text).translate(_TO_HIRAGANA)


def words(folded: str) -> list[str]:
    """Return the words of languages in which a space ends a word."""
    return re.findall("[a-z0-9]+" if folded.isascii() else rf"[^\W_{UNSPACED}]+", folded)


def runs(folded: str) -> list[str]:
    """Return the unbroken stretches of Japanese or Korean."""
    return [] if folded.isascii() else re.findall(f"[{KANJI}{KANA}]+|[{HANGUL}]+", folded)


def stems(spaced: Iterable[str]) -> list[str]:
    # Porter's rules are frozen, so a library upgrade cannot strand a stored term. A stemmer
    # must not be shared between threads, and costs less to make than one word does to stem.
    stemmed: list[str] = Stemmer("porter", 0).stemWords([word[:LONGEST_TERM] for word in spaced])
    return stemmed


def pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


def opening(word: str) -> str:
    """Mark a Korean word's first syllable, which survives particles and most inflection."""
    return f"^{word[0]}"


def is_hangul(character: str) -> bool:
    return "가" <= character <= "힣"


def stands_alone(character: str) -> bool:
    """Tell a kanji or a Korean syllable, which may be a word, from a kana."""
    return character >= "\u3400"
