"""Telling which language a line is in, as far as its script shows."""

import re

LANGUAGE_NAMES = {
    "en": "English",
    "ja": "Japanese",
    "ko": "Korean",
    "zh": "Chinese",
    "es": "Spanish",
    "fr": "French",
    "de": "German",
    "it": "Italian",
    "pt": "Portuguese",
}
_SAMPLE = 400


def script_language(text: str) -> str | None:
    """Give "ja" or "ko" for a text that is mostly in that script, and None for any other."""
    if text.isascii():
        return None
    sample = text[:_SAMPLE]
    kana, hangul = len(re.findall("[ぁ-ヿ]", sample)), len(re.findall("[가-힣]", sample))
    latin_words = len(re.findall("[A-Za-z]+", sample))
    if max(kana, hangul) <= latin_words:
        return None
    return "ja" if kana >= hangul else "ko"


def language_name(code: str) -> str:
    return LANGUAGE_NAMES.get(code, code)
