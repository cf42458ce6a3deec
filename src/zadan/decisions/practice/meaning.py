"""Telling a mended line from one that says something else, or says the same in another style."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher

from msgspec import Struct

from zadan.decisions.practice.diff import tokens


class _Grammar(Struct, frozen=True, kw_only=True):
    """Patterns over a line's tokens, which are joined by spaces where the language has them."""

    negation: str
    past: str  # Words that put a line in the past.
    not_past: str
    styles: tuple[tuple[str, str], ...]  # Rewrites that give two styles of one line the same form.


_GRAMMARS = {
    "en": _Grammar(
        negation=r"\b(?:not|no|never|nothing|nobody|cannot|(?:do|does|did|is|are|was|were|ca|wo|ai|ha[sd]|have"
        r"|[cw]ould|should)nt)\b",
        past=r"\b(?:yesterday|ago|last|when|did|didnt|since)\b",
        not_past=r"\b(?:tomorrow|next|every|now|usually|will|did|didnt|to)\b",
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
        past="昨|先週|先月|先日|去年|さっき|きのう|おととい|今朝|前|昔|もう|ゆうべ",
        not_past="明日|明後日|あした|あさって|来週|来月|来年|今度|これから|毎|今晩|今夜",
        styles=(
            ("[ねよ]+$", ""),
            ("^うん", "はい"),
            ("けれども?", "けど"),
            ("が", "は"),
            ("へ", "に"),
            ("では", "じゃ"),
            ("(?<=[てで])い(?=[るたま])", ""),
        ),
    ),
    "ko": _Grammar(
        negation=r"\b(?:안|못)\b|않|없|아니",
        past="어제|어젯|지난|작년|아까|그저께|전에|옛날|벌써",
        not_past="내일|모레|다음|내년|매일|지금|이따",
        styles=((r"요\b", ""), (r"(?:하고|이?랑)\b", "와"), (r"^응\b", "네"), (r"에게\b", "한테")),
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
bad/worse/worst person/people man/men foot/feet tooth/teeth i/me/my he/him/his she/her we/us/our they/them/their
this/these that/those
""".split()  # noqa: SIM905
_ALIKE = 0.6


def is_kept(old: str, new: str, language: str, *, may_reword: bool) -> bool:
    """Tell whether `new` only mends `old`. With `may_reword`, one word may be swapped for another."""
    before, after = _plain(old, language), _plain(new, language)
    if before == after or re.findall(r"\d+", before) != re.findall(r"\d+", after):
        return False
    if grammar := _GRAMMARS.get(language):
        if bool(re.search(grammar.negation, before)) != bool(re.search(grammar.negation, after)):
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
    if language == "ko":  # A stem's first consonant survives every conjugation.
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
