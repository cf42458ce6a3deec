"""Naming a mistake from the change alone. A small model often finds the fix, and rarely the true reason."""

import re
from itertools import takewhile
from typing import NamedTuple

from zadan.decisions.practice import evidence
from zadan.decisions.practice.diff import tokens
from zadan.values.corrections import Mistake, Piece


class Finding(NamedTuple):
    kind: Mistake
    reason: str  # A key of _REASONS.
    word: str = ""


class _Tenses(NamedTuple):
    past_form: str
    past_time: str
    other_time: str


_REASONS = {
    "past": (
        "“{}” is in the past, so use the past tense.",
        "「{}」は過去のことなので、過去形にします。",
        "'{}': 지난 일이므로 과거형을 써요.",
    ),
    "not past": (
        "With “{}”, don't use the past tense.",
        "「{}」があるので、過去形は使いません。",
        "'{}': 과거형을 쓰지 않아요.",
    ),
    "consonant": (
        "After a consonant, use “{}”.",
        "パッチムの後では「{}」を使います。",
        "받침 뒤에는 '{}' 형태를 써요.",
    ),
    "vowel": ("After a vowel, use “{}”.", "母音の後では「{}」を使います。", "모음 뒤에는 '{}' 형태를 써요."),
    "particle": ("The particle here is “{}”.", "ここの助詞は「{}」です。", "여기에 맞는 조사: '{}'"),
    "article": (
        "This noun needs the article “{}”.",
        "この名詞には冠詞 {} が必要です。",
        "이 명사에는 관사가 필요해요: {}",
    ),
    "preposition": ("The preposition here is “{}”.", "ここの前置詞は {} です。", "여기에 맞는 전치사: {}"),
    "agreement": (
        "Match the number or the subject: “{}”.",
        "数や主語に合わせて {} にします。",
        "수나 주어에 맞춰 써요: {}",
    ),
    "needless": ("“{}” isn't needed here.", "ここに「{}」は要りません。", "여기에는 필요 없는 말: '{}'"),
    "spelling": ("It is spelt “{}”.", "つづりは {} です。", "올바른 철자: {}"),
    "order": ("The words go in this order.", "語順はこのようになります。", "어순은 이렇게 돼요."),
    "form": ("The form needed here is “{}”.", "ここでは「{}」の形にします。", "여기에 맞는 형태: '{}'"),
}
_REASON_LANGUAGES = {"en": 0, "ja": 1, "ko": 2}
_KOREAN_PAST = "".join(chr(code) for code in range(0xAC00 + 20, 0xD7A4, 28) if chr(code) not in "있겠")  # ㅆ
_TENSES = {
    "en": _Tenses(
        r"\b(?:\w{2,}[^e\W]ed|was|were|did|didnt|wasnt|had|went|ate|saw|bought|took|came|got|gave|said|told|met"
        r"|made|drank|wrote|spoke|left|ran|found|slept|felt|paid|lost|forgot|woke|swam|thought|knew|sent)\b",
        r"\b(?:yesterday|last (?:night|week|weekend|month|year|\w+day)|\w+ \w+ ago)\b",
        r"\b(?:tomorrow|next \w+|did|didnt)\b",
    ),
    "ja": _Tenses(
        "(?:[っいしきべみえ見来寝出]た|んだ)(?!い|かっ|く)",
        "一?昨[日夜年晩]|先[週月日]|去年|さっき|きのう|おととい|今朝|ゆうべ",
        "明後?日|あした|あさって|来[週月年]",
    ),
    "ko": _Tenses(
        f"[{_KOREAN_PAST}]", "어제|어젯밤|지난 ?[주달]|작년|아까|그저께", "내일|모레|다음 [주달]|내년"
    ),
}
_PARTICLES = r"[はがをにでとへもの]|から|まで|에|에서|에게|[을를이가은는와과]|으?로"
_AFTER_CONSONANT = {"을": "를", "이": "가", "은": "는", "과": "와", "이에요": "예요", "이야": "야"}
_PREPOSITIONS = "to|of|in|on|at|for|from|with|by|about|since|during|into"
_TAKES_A_PARTICIPLE = r"\b(?:have|has|(?:i|you|we|they)ve|am|is|are)\b"
_AGREEING = ({"am", "is", "are"}, {"was", "were"}, {"has", "have"}, {"dont", "doesnt"}, {"isnt", "arent"})


def finding(pieces: tuple[Piece, ...], language: str) -> Finding | None:
    """Name the first mistake, or give None if any change is one that nothing in the line calls for."""
    before, after = tokens("".join(p.old for p in pieces)), tokens("".join(p.new for p in pieces))
    if sorted(before) == sorted(after):
        return None if evidence.is_needed_in(language) else Finding("order", "order")  # Their order is free.
    old, new = map(("" if language == "ja" else " ").join, (before, after))
    if tenses := _TENSES.get(language):
        more_past = len(re.findall(tenses.past_form, new)) - len(re.findall(tenses.past_form, old))
        if more_past and (time := re.search(tenses.past_time if more_past > 0 else tenses.other_time, old)):
            word = time[0].replace("didnt", "didn't")
            return Finding("tense", "past" if more_past > 0 else "not past", word)
        if more_past and not (language == "en" and re.search(_TAKES_A_PARTICIPLE, new)):
            return None
    found = [_supported(pieces, place, language) for place, each in enumerate(pieces) if each.old != each.new]
    return found[0] if all(found) else None


def reason(found: Finding, native: str) -> str:
    return _REASONS[found.reason][_REASON_LANGUAGES.get(native, 0)].format(found.word)


def _common_start(old: str, new: str) -> str:
    return "".join(
        pair[0] for pair in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))
    )


def _supported(pieces: tuple[Piece, ...], place: int, language: str) -> Finding | None:
    found = _of_change(pieces, place, language)
    if found and evidence.is_needed_in(language) and found.reason not in ("consonant", "vowel"):
        return found if evidence.supports(pieces, place, language) else None
    return found


def _of_change(pieces: tuple[Piece, ...], place: int, language: str) -> Finding | None:
    old, new = pieces[place].old.strip(), pieces[place].new.strip()
    if language == "ko" and (stem := _common_start(old, new)):
        return _of_korean_ending(stem, old.removeprefix(stem), new.removeprefix(stem))
    if language == "ja" and (new or not re.fullmatch(_PARTICLES, old)):
        return _of_japanese_kana(pieces, place, old, new)
    if language == "en" and (kind := _english_kind(" ".join(tokens(old)), " ".join(tokens(new)))):
        return Finding(kind, kind if new else "needless", new or old)
    return Finding("form", "form" if new else "needless", new or old)


def _of_japanese_kana(pieces: tuple[Piece, ...], place: int, old: str, new: str) -> Finding | None:
    if re.fullmatch(_PARTICLES, new) and re.fullmatch(f"(?:{_PARTICLES})?", old):
        return Finding("particle", "particle", new) if old else None  # Speech leaves particles out.
    # Only a few kana differ, so the reason shows the word around them.
    before, after = ("".join(p.new for p in part) for part in (pieces[:place], pieces[place + 1 :]))
    start = re.findall(r"[^\Wぁ-ゖ]*(?:(?![はがをに])[ぁ-ゖ])*\Z", before)[0]
    return Finding("form", "form", start + new + re.findall("[ぁ-ゖ]*", after)[0])


def _of_korean_ending(stem: str, old: str, new: str) -> Finding | None:
    if not "가" <= stem[-1] <= "힣":  # Letters and digits don't show how they end when said.
        return None
    ends_in_consonant = (ord(stem[-1]) - 0xAC00) % 28 > 0
    for consonant, vowel in _AFTER_CONSONANT.items():
        if {old, new} == {consonant, vowel}:
            found = Finding("particle", "consonant" if ends_in_consonant else "vowel", new)
            return found if ends_in_consonant == (new == consonant) else None
    if stem.endswith("에") and {old, new} == {"", "서"}:
        return Finding("particle", "particle", f"에{new}")
    if len(new) > len(old):  # What is added is mostly a particle or an honorific that speech does without.
        return None
    is_particle = re.fullmatch(_PARTICLES, new)
    return Finding("particle", "particle", new) if is_particle else Finding("form", "form", stem + new)


def _english_kind(old: str, new: str) -> Mistake | None:
    if all(re.fullmatch("|an?|the", each) for each in (old, new)):
        return "article"
    if all(re.fullmatch(f"|{_PREPOSITIONS}", each) for each in (old, new)) and new != "to":
        return "preposition"
    if len(old) > 4 and old[:1] == new[:1] and old[-2:] == new[-2:]:
        return "spelling"
    shorter, longer = sorted([old, new], key=len)
    has_s = bool(shorter) and longer in (f"{shorter}s", f"{shorter}es", f"{shorter[:-1]}ies")
    return "agreement" if has_s or any({old, new} <= forms for forms in _AGREEING) else None
