"""Setting a dictionary's readings over the kanji of a text."""

import re
from collections.abc import Sequence

from zadan.values.practice import Ruby

_KANJI = "一-鿿々ヶ"
_NUMBER = "0-9０-９一二三四五六七八九十百千万何"
_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
# The dictionary prefers formal readings, and reads the parts of some words one by one. A word that only
# its meaning tells from another gets none.
_EVERYDAY = dict(
    pair.split(":")
    for pair in """
    私:わたし 明日:あした 日本:にほん 一日中:いちにちじゅう 日本人:にほんじん 一昨日:おととい 明後日:あさって
    何し:なにし 何か月:なんかげつ 上手:じょうず 辛い: 辛く: 辛かっ:
    何を:なにを 何が:なにが 何か:なにか 何も:なにも 何に:なにに 何です:なんです 何の:なんの 何と:なんと
    何時:なんじ 何歳:なんさい 何人:なんにん 何曜日:なんようび この間:このあいだ 言う:いう
    一人:ひとり 二人:ふたり 三人:さんにん 四人:よにん 一つ:ひとつ 二つ:ふたつ 三つ:みっつ 四つ:よっつ
    五つ:いつつ 一度:いちど 一番:いちばん 一杯:いっぱい 一回:いっかい 一本:いっぽん 三本:さんぼん
    四時:よじ 七時:しちじ 九時:くじ 四月:しがつ 七月:しちがつ 九月:くがつ 二十歳:はたち
    月曜日:げつようび 火曜日:かようび 水曜日:すいようび 木曜日:もくようび 金曜日:きんようび
    土曜日:どようび 日曜日:にちようび 誕生日:たんじょうび
    """.split()  # noqa: SIM905
)
_MOST_PARTS = 3
# After a number, any other counter may change its own sound or the number's.
_STEADY_COUNTERS = ("円", "年", "時", "時間", "枚", "台", "番", "度", "秒", "名", "万")


def rubies(words: Sequence[tuple[str, str]]) -> list[Ruby]:
    """Take a text's words, each with its reading. A reading that may well be wrong is left out."""
    found: list[Ruby] = []
    place = 0
    while place < len(words):
        is_counted = place > 0 and _is_number(words[place - 1][0])
        text, reading, size = _word_at(words[place : place + _MOST_PARTS], is_counted)
        found += _over_kanji(text, reading.translate(_HIRAGANA))
        place += size
    return found


def _word_at(words: Sequence[tuple[str, str]], is_counted: bool) -> tuple[str, str, int]:
    for size in range(len(words), 0, -1):
        text = "".join(surface for surface, _ in words[:size])
        if text in _EVERYDAY and not is_counted:
            return text, _EVERYDAY[text], size
    (text, reading), following = words[0], "".join(surface for surface, _ in words[1:2])
    if _is_number(text):
        is_changed = following.startswith("つ") or re.match(f"[{_KANJI}]", following)
        is_steady = following in _STEADY_COUNTERS and text[-1] not in "四七九"
        return text, reading if is_steady or not is_changed else "", 1
    return text, reading if not is_counted or text in _STEADY_COUNTERS else "", 1


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(f"[{_NUMBER}]+", text))


def _over_kanji(text: str, reading: str) -> list[Ruby]:
    """Line a reading up with the word's own kana, so that 食べ物 gets た and もの."""
    parts = re.findall(f"([{_KANJI}]+)|([^{_KANJI}]+)", text)
    pattern = "".join(
        "([ぁ-ゖー]+?)" if kanji else f"({re.escape(kana.translate(_HIRAGANA))})" for kanji, kana in parts
    )
    if not (reading and (match := re.fullmatch(pattern, reading))):
        return [Ruby(text)] if text else []
    return [
        Ruby(kanji, said) if kanji else Ruby(kana)
        for (kanji, kana), said in zip(parts, match.groups(), strict=True)
    ]
