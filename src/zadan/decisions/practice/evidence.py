"""Signs that a Japanese or Korean line was wrong, and not merely put another way.

A small model rewrites good casual speech in these languages too often for a list of styles to catch it.
So its change stands only if it removes a known fault, or is a swap that learners are known to need.
"""

import re

from zadan.decisions.practice.diff import with_only
from zadan.values.corrections import Piece

_KANJI = "[一-鿿]"
_NOT_A_NA_ADJECTIVE = "(?<!きれ|きら)(?<!嫌)"
_ENDS_IN_B_D_OR_S = "".join(chr(first + last) for first in range(0xAC00, 0xD7A4, 28) for last in (7, 17, 19))

_FAULTS = {
    "ja": (
        "[うくぐすつぬぶむる](?:たい|ま[すせし])",  # 飲むたい
        f"{_KANJI}[きぎちにびみり](?:て|た(?![いくか]))",  # 読みて
        f"{_KANJI}い[てた]",  # 買いて
        f"{_NOT_A_NA_ADJECTIVE}い(?:でした|だった|(?:じゃ|では)(?:な|あり))",  # 寒いでした
        rf"{_NOT_A_NA_ADJECTIVE}い[のな][^\Wぁ-ゖ]",  # 赤いの車
        "を(?:大?好き|嫌い|上手|下手|得意|苦手|[分わ]か[りる]|あり|[欲ほ]しい)",  # 猫を好き
    ),
    "ko": (
        f"[{_ENDS_IN_B_D_OR_S}르][아어았었]",  # 춥어요
        r"\b(?:하나|둘|셋|넷|스물) (?:개|명|잔|살|시|권|마리|병|장|번)",  # 둘 개
        "[이가] (?:좋아|싫어)[하해했합]|[을를] (?:좋아|싫어)요",  # 김치가 좋아해요
    ),
}
_SWAPS = {  # Each is the old text, an arrow and the new.
    "ja": ("に→で", "で→に", "を→[にと]", "の→な", "あり?→い", "い→あり?"),
    "ko": (r"(.+에)→\1서", r"(.+에)서→\1", r"(.+)아(요?)→\1어\2", r"(.+)어(요?)→\1아\2"),
}


def is_needed_in(language: str) -> bool:
    return language in _FAULTS


def supports(pieces: tuple[Piece, ...], place: int, language: str) -> bool:
    """Tell whether there is a reason for the change at `place`."""
    change = f"{pieces[place].old.strip()}→{pieces[place].new.strip()}"
    if any(re.fullmatch(swap, change) for swap in _SWAPS[language]):
        return True
    before = "".join(piece.old for piece in pieces)
    after = with_only(pieces, place)
    return any(len(re.findall(fault, after)) < len(re.findall(fault, before)) for fault in _FAULTS[language])
