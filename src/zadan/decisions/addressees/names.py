"""The ways in which a name may be written."""

import unicodedata
from collections import Counter
from collections.abc import Sequence


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


TITLES = words("""
    mr mrs ms miss mx dr doctor prof professor sir dame lady lord captain capt sergeant sgt officer
    detective general king queen prince princess father sister brother uncle aunt auntie chef coach
""")
_NOT_A_NAME = TITLES | words("""
    the a an of and my your old young little big de van von jr sr ii iii
    さん ちゃん くん 先生 先輩 博士 部長 課長 씨 님 선생님 선생 선배 박사 교수 팀장 과장 부장 대리
""")
_KOREAN_SURNAMES = "김이박최정강조윤장임한오서신권황안송류유전홍고문양손배백허남심노하곽성차주우구민진"

_KATAKANA_AS_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_WITHOUT_ACCENTS = {code: ord(unicodedata.normalize("NFD", chr(code))[0]) for code in range(0xC0, 0x180)}
_PLAIN = _KATAKANA_AS_HIRAGANA | _WITHOUT_ACCENTS | {ord("ς"): ord("σ")}


def tidy(text: str) -> str:
    """Give full-width and half-width letters, and apostrophes, their ordinary form."""
    return unicodedata.normalize("NFKC", text).replace("’", "'")


def plain(text: str) -> str:
    """Level letter case, accents and the two kana, keeping every letter in its place."""
    return text.lower() if text.isascii() else text.translate(_PLAIN).lower()


def script(letter: str) -> str:
    """Name the kind of writing that a letter belongs to, or give "" for a mark, a space or nothing."""
    if not letter.isalnum():
        return ""
    if "ぁ" <= letter <= "ゟ":
        return "hiragana"
    if "ァ" <= letter <= "ヿ":
        return "katakana"
    if "一" <= letter <= "鿿" or letter == "々":
        return "kanji"
    return "hangul" if "가" <= letter <= "힣" else "alphabet"


def spellings(members: Sequence[Sequence[str]]) -> dict[str, int]:
    """Map each plain spelling to its member's place: names, aliases, and parts that only one of them has."""
    whole = {plain(tidy(name)): place for place, names in enumerate(members) for name in names if name}
    parts = [{plain(part) for name in names for part in _parts(tidy(name))} for names in members]
    owners = Counter(part for own in parts for part in own)
    return {part: place for place, own in enumerate(parts) for part in own if owners[part] == 1} | whole


def _parts(name: str) -> list[str]:
    pieces = name.replace("・", " ").split()
    if len(pieces) > 1:
        proper = [word for word in pieces if word.lower().rstrip(".,") not in _NOT_A_NAME]
        ends = [word.rstrip(",") for word in proper[:1] + proper[-1:]]
        usable = [word for word in ends if word[:1].isalpha() and (word[1:].strip(".") or _is(word, "kanji"))]
        return [name.replace(".", ""), *usable, *([] if name.isascii() else ["".join(pieces)])]
    if len(name) == 3 and _is(name, "hangul") and name[0] in _KOREAN_SURNAMES:
        return [name[1:]]
    if 3 <= len(name) <= 5 and script(name[0]) == script(name[1]) == "kanji":
        cut = 3 if name[1] == "々" else 2  # Most Japanese family names have two letters.
        return [part for part in (name[:cut], name[cut:]) if part and part not in _NOT_A_NAME]
    return [name[:-1]] if len(name) > 2 and name.endswith("ー") else []


def _is(word: str, kind: str) -> bool:
    return all(script(letter) == kind for letter in word)
