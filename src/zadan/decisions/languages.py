"""What languages are called, and which one a line is in, as far as its script shows."""

import re

# Each is a code, the English name, and other names.
_LANGUAGES = """
en English 英語 영어, ja Japanese 日本語 일본어 jp, ko Korean 韓国語 한국어 kr,
zh Chinese Mandarin 中文 中国語 중국어, yue Cantonese 粵語, es Spanish español スペイン語 스페인어,
fr French français フランス語 프랑스어, de German Deutsch ドイツ語 독일어, it Italian italiano,
pt Portuguese português, ru Russian русский, uk Ukrainian українська, bg Bulgarian, pl Polish polski,
cs Czech čeština, sk Slovak, sl Slovenian, hr Croatian, ro Romanian, hu Hungarian magyar, el Greek ελληνικά,
nl Dutch Nederlands, sv Swedish svenska, no Norwegian norsk nb, da Danish dansk, fi Finnish suomi,
is Icelandic, et Estonian, lv Latvian, lt Lithuanian, ga Irish, cy Welsh, ca Catalan, eu Basque, la Latin,
eo Esperanto, tr Turkish Türkçe, ar Arabic العربية, he Hebrew עברית, fa Persian Farsi, ur Urdu,
hi Hindi हिन्दी, ne Nepali, bn Bengali, ta Tamil, th Thai ไทย, vi Vietnamese, id Indonesian, ms Malay,
tl Tagalog Filipino fil, mn Mongolian, sw Swahili, af Afrikaans
"""
LANGUAGE_NAMES = {code: names for code, *names in map(str.split, _LANGUAGES.split(","))}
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
    return LANGUAGE_NAMES.get(code, [code])[0]
