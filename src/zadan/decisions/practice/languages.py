"""Reading a language or a level as people write it, and telling a language's script."""

import re

from zadan.decisions.languages import LANGUAGE_NAMES
from zadan.values.cast import fold
from zadan.values.errors import InvalidInput

_LATIN, _HAN = "A-Za-zÀ-ɏḀ-ỿ", "一-鿿々"
_SCRIPTS = {
    "ja": f"ぁ-ヿ{_HAN}",
    "ko": "가-힣",
    "zh yue": _HAN,
    "ru uk bg mn": "Ѐ-ӿ",
    "ar fa ur": "\u0600-\u06ff",
    "hi ne": "\u0900-\u097f",
    "bn": "\u0980-\u09ff",
    "ta": "\u0b80-\u0bff",
    "th": "\u0e00-\u0e7f",
    "he": "\u0590-\u05ff",
    "el": "\u0370-\u03ff",
}
_CODES = {fold(name): code for code, names in LANGUAGE_NAMES.items() for name in (code, *names)}

LEVELS = {
    "A1": "n5 topik1 topiki beginner 初級 入門 초급 입문",
    "A2": "n4 topik2 elementary",
    "B1": "n3 topik3 topikii intermediate 中級 중급",
    "B2": "n2 topik4 upperintermediate",
    "C1": "n1 topik5 advanced 上級 고급",
    "C2": "topik6 proficient",
}
DEFAULT_LEVEL = "A2"


def find_language(name: str) -> str | None:
    """Give the code for a name, a code, or a locale such as "ja_JP.UTF-8"."""
    return _CODES.get(re.split(r"[-_.]", fold(name))[0])


def language_code(name: str) -> str:
    if code := find_language(name):
        return code
    raise InvalidInput(
        f"{name[:40]!r} is not a language that zadan knows. "
        f"Give a name such as Japanese, or one of these codes: {', '.join(sorted(LANGUAGE_NAMES))}."
    )


def cefr_level(name: str) -> str:
    wanted = re.sub(r"jlpt|cefr|level|[\s_-]|(?<=\d)[급級]", "", fold(name))
    for level, others in LEVELS.items():
        if wanted in (level.lower(), *others.split()):
            return level
    raise InvalidInput(
        f"{name[:40]!r} is not a level. Use A1 to C2, N5 to N1, TOPIK1 to TOPIK6, "
        "or beginner, intermediate or advanced."
    )


def script_of(code: str) -> str:
    """Give the letters that a language is written in, as the inside of a character class."""
    return next((letters for codes, letters in _SCRIPTS.items() if code in codes.split()), _LATIN)


def is_written_in(text: str, code: str) -> bool:
    """Tell whether most of `text` is in the language's script. Quoted words and names may be in another."""
    script = script_of(code)
    own = _weight(" ".join(re.findall(f"[{script}]+", text)))
    return own > 0 and own >= _weight(re.sub(rf"[{script}\W\d_]+", " ", text))


def _weight(words: str) -> float:
    """Count words, taking two or three characters for one in the scripts that are written densely."""
    dense = f"[ぁ-ヿ{_HAN}가-힣]"
    return len(re.findall(dense, words)) / 2.5 + len(re.sub(dense, " ", words).split())
