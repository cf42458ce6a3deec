"""Telling a mended line from one that says something else, or says the same in another style."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher

from msgspec import Struct

from zadan.decisions.practice.diff import tokens, with_only
from zadan.values.corrections import Piece


class _Grammar(Struct, frozen=True, kw_only=True):
    """Patterns over a line's tokens, which are joined by spaces where the language has them."""

    negation: str
    registers: tuple[str, ...] = ()  # Levels of politeness, which are the learner's to choose.
    styles: tuple[tuple[str, str], ...]  # Rewrites that give two styles of one line the same form.


_GRAMMARS = {
    "en": _Grammar(
        negation=r"\b(?:not|no|never|nothing|nobody|cannot|(?:do|does|did|is|are|was|were|ca|wo|ai|ha[sd]|have"
        r"|[cw]ould|should)nt)\b",
        styles=(
            (r"\b(?:cant|cannot)\b", "can not"),
            (r"\bwont\b", "will not"),
            (r"\b(do|does|did|is|are|was|were|ha[sd]|have|[cw]ould|should)nt\b", r"\1 not"),
            (r"\bim\b", "i am"),
            (r"\b(you|they)re\b", r"\1 are"),
            (r"\b(i|you|we|they)ve\b", r"\1 have"),
            (r"\b(i|you|they|it)ll\b", r"\1 will"),
            (r"\b(it|he|she|that|what|there)s\b", r"\1 is"),
            (r"\bgonna\b", "going to"),
            (r"\bwanna\b", "want to"),
            (r"\b(?:yeah|yep)\b", "yes"),
            (r"\b(?:that|please|very|really|just) ?", ""),
        ),
    ),
    "ja": _Grammar(
        negation="ない|なかっ|なく|ません",
        registers=("です|でし[たょ]|ま[すせ]|まし[たょ]|ください",),
        styles=(
            ("[ねよ]+$", ""),
            ("^うん", "はい"),
            ("けれども?", "けど"),
            ("(?<=[にと])は", ""),
            ("が", "は"),
            ("へ", "に"),
            ("では", "じゃ"),
            ("(?<=[てで])い(?=[るたま])", ""),
        ),
    ),
    "ko": _Grammar(
        negation=r"\b(?:안|못)\b|않|없|아니",
        registers=(r"요\b", r"니[다까]\b"),
        styles=(
            (r"들(?=[이은을]?\b)", ""),
            (r"(?:하고|이?랑)\b", "와"),
            (r"^응\b", "네"),
            (r"에게\b", "한테"),
        ),
    ),
}
_SMALL_WORDS = """
a an the to of in on at for from with by about since during as than into more most much many some any it there
am is are was were be been being do does did have has had will would can not no ever
""".split()  # noqa: SIM905
_IRREGULAR = """
go/went/gone eat/ate/eaten see/saw/seen buy/bought take/took come/came get/got give/gave say/said tell/told
think/thought teach/taught catch/caught bring/brought leave/left sit/sat run/ran win/won find/found keep/kept
sleep/slept feel/felt sell/sold pay/paid fly/flew/flown wear/wore/worn stand/stood good/well/better/best
bad/worse/worst person/people man/men foot/feet tooth/teeth i/me/my he/him/his she/her we/us/our
they/them/their this/these that/those
""".split()  # noqa: SIM905
_ALIKE = 0.6


def without_style(pieces: tuple[Piece, ...], language: str) -> tuple[Piece, ...]:
    """Take back each change that is only a matter of style or spacing."""
    line = _plain("".join(piece.old for piece in pieces), language).replace(" ", "")

    def is_style(changed: int) -> bool:
        return _plain(with_only(pieces, changed), language).replace(" ", "") == line

    return tuple(Piece(each.old, each.old) if is_style(place) else each for place, each in enumerate(pieces))


def is_kept(old: str, new: str, language: str, *, may_reword: bool) -> bool:
    """Tell whether `new` only mends `old`. With `may_reword`, one word may be swapped for another."""
    before, after = _plain(old, language), _plain(new, language)
    grammar = _GRAMMARS.get(language)
    marks = (grammar.negation, *grammar.registers) if grammar else ()
    if any(bool(re.search(mark, before)) != bool(re.search(mark, after)) for mark in marks):
        return False
    if before == after or re.findall(r"\d+", before) != re.findall(r"\d+", after):
        return False
    lost, gained = _unmatched(_content(before, language), _content(after, language), language)
    return max(lost, gained) <= may_reword


def _plain(text: str, language: str) -> str:
    plain = ("" if language in ("ja", "zh", "yue", "th") else " ").join(tokens(text))
    for pattern, replacement in _GRAMMARS[language].styles if language in _GRAMMARS else ():
        plain = re.sub(pattern, replacement, plain)
    return plain.strip()


def _content(plain: str, language: str) -> Counter[str]:
    """Give what carries a line's meaning, without the endings and small words that grammar decides."""
    if language == "ja":
        return Counter(re.findall("[^ぁ-ゖ]+", plain))
    if language == "ko":  # In letters, since a stem's first two outlast most conjugations.
        return Counter(unicodedata.normalize("NFD", word) for word in plain.split())
    if language == "en":
        return Counter(word for word in plain.split() if word not in _SMALL_WORDS)
    return Counter(word for word in plain.split() if len(word) > 3)


def _unmatched(before: Counter[str], after: Counter[str], language: str) -> tuple[int, int]:
    lost, gained = 0, list((after - before).elements())
    for word in (before - after).elements():
        if form := next((each for each in gained if _is_same_word(word, each, language)), None):
            gained.remove(form)
        else:
            lost += 1
    return lost, len(gained)


def _is_same_word(one: str, other: str, language: str) -> bool:
    if language == "ja":
        return False
    if language == "ko":
        return one[:2] == other[:2]
    is_irregular = any({one, other} <= set(forms.split("/")) for forms in _IRREGULAR)
    is_inflected = one.startswith(other) or other.startswith(one)
    return is_irregular or is_inflected or SequenceMatcher(None, one, other).ratio() >= _ALIKE
