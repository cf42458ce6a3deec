"""Korean in the Revised Romanization, which spells words as they are said."""

import re
from itertools import pairwise

_FIRST_SYLLABLE = 0xAC00
_STARTS = ("g", "kk", "n", "d", "tt", "r", "m", "b", "pp", "s", "ss", "", "j", "jj", "ch", "k", "t", "p", "h")
_VOWELS = "a ae ya yae eo e yeo ye o wa wae oe yo u wo we wi yu eu ui i".split()  # noqa: SIM905
# For each final consonant: its sound, then what stays and what moves on when a vowel follows.
_ENDS = [
    each.split(",")
    for each in ",, k,,g k,,kk k,k,s n,,n n,n,j n,,n t,,d l,,r k,l,g m,l,m l,l,b l,l,s l,l,t p,l,p l,,r "  # noqa: SIM905
    "m,,m p,,b p,p,s t,,s t,,ss ng,ng, t,,j t,,ch k,,k t,,t p,,p t,,".split()
]
_END_LETTERS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
_BEFORE_H = {"ㅎ": "", "ㄶ": "n", "ㅀ": "l"}
_BREATHY = {"g": "k", "d": "t", "j": "ch", "b": "p", "s": "s"}
_NASAL = {"k": "ng", "t": "n", "p": "m"}
# Changes that depend on where a word's parts meet, which its letters don't show.
_AS_SAID = {
    "맛없": "마덦",
    "멋없": "머덦",
    "끝없": "끄덦",
    "값어치": "가버치",
    "첫인상": "처딘상",
    "몇월": "며둴",
    "꽃잎": "꼰닢",
    "깻잎": "깬닢",
    "나뭇잎": "나문닢",
    "담요": "담뇨",
    "색연필": "생년필",
    "알약": "알략",
    "물약": "물략",
    "서울역": "서울력",
    "철역": "철력",
    "부산역": "부산녁",
    "강남역": "강남녁",
    "한여름": "한녀름",
    "큰일": "큰닐",
    "집안일": "집안닐",
    "웬일": "웬닐",
    "별일": "별릴",
    "십육": "심뉵",
    "식용유": "시굥뉴",
    "신문로": "신문노",
    "의견란": "의견난",
    "생산량": "생산냥",
    "판단력": "판단녁",
}
_VERB_NEXT = "히혀혔힌힐하해했한할합함"  # Nouns keep their h, as in iphak, but verbs merge it.


def romanise(word: str) -> str:
    """Spell a run of Hangul syllables."""
    word = re.sub("|".join(_AS_SAID), lambda part: _AS_SAID[part[0]], word)
    spelt, start = [], _parts(word[0])[0]
    for syllable, following in pairwise(word):
        end, next_start = _joint(syllable, following)
        spelt.append(start + _parts(syllable)[1] + end)
        start = next_start
    _, vowel, last = _parts(word[-1])
    return "".join([*spelt, start, vowel, _ENDS[last][0]])


def _parts(syllable: str) -> tuple[str, str, int]:
    rest, end = divmod(ord(syllable) - _FIRST_SYLLABLE, len(_ENDS))
    start, vowel = divmod(rest, len(_VOWELS))
    return _STARTS[start], _VOWELS[vowel], end


def _joint(syllable: str, following: str) -> tuple[str, str]:
    """Give the sounds that end one syllable and start the next."""
    number, (start, vowel, _) = _parts(syllable)[2], _parts(following)
    letter, (end, stays, moves) = _END_LETTERS[number], _ENDS[number]
    if not start:
        return stays, {"d": "j", "t": "ch"}.get(moves, moves) if vowel in ("i", "yeo") else moves
    if letter in _BEFORE_H and start in _BREATHY:
        return _BEFORE_H[letter], _BREATHY[start]
    if start == "h" and following in _VERB_NEXT and moves in _BREATHY:
        merged = "t" if moves == "s" or (moves == "j" and vowel == "a") else _BREATHY[moves]
        return stays, "ch" if letter == "ㄷ" and vowel in ("i", "yeo") else merged
    if letter == "ㄺ" and start == "g" and syllable not in "닭흙칡":
        return "l", "g"
    return _assimilated("p" if syllable == "밟" else end, start)


def _assimilated(end: str, start: str) -> tuple[str, str]:
    if (end, start) in (("l", "r"), ("l", "n"), ("n", "r")):
        return "l", "l"
    start = "n" if end and start == "r" else start
    return _NASAL.get(end, end) if start in ("n", "m") else end, start
