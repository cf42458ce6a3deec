"""Finding out whether a child is in the room."""

import re

from zadan.values.cast import Cast

ADULT = 18
_KOREAN_UNITS = ("", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉")
_SOMEONE_ELSE = (
    r"(?![\s-]*(?:son|daughter|child|kid|niece|nephew|brother|sister|dog|cat|の?[息娘弟妹犬猫]|아들|딸))"
)
_ENDS_THERE = r"(?=\s*(?:[.,;)]|$|and\b|who\b|from\b|with\b))"
_STATED_AGE = (
    rf"(?<![\d.])(\d{{1,3}})(?:[\s-]*(?:years?[\s-]*old|y/?o)\b|\s*[歳才살]|세(?![기대트])){_SOMEONE_ELSE}"
    r"|(?:\baged?|年齢|나이)[\s:：は는]*(\d{1,3})(?!\d)"
    rf"|(?:\b(?:i am|i'm|i’m|is|(?:student|pupil|girl|boy|child|kid|teenager) of)|,) (\d{{1,3}}){_ENDS_THERE}"
)


def youngest_minor(cast: Cast) -> int | None:
    """Give the lowest age under 18 that the cast states, as a field or in a description."""
    members = [(cast.user.age, cast.user.about)]
    members += [(each.age, f"{each.persona}\n{each.instructions}") for each in cast.characters]
    ages = (age if age is not None else _first_age(text) for age, text in members)
    return min((age for age in ages if age is not None and age < ADULT), default=None)


def _first_age(text: str) -> int | None:
    # A description gives its subject's age first. Later ones are other people's, or in the past.
    if "살" in text and (teens := re.search(rf"열 ?({'|'.join(_KOREAN_UNITS)}) ?살", text)):
        return 10 + _KOREAN_UNITS.index(teens[1])
    first_number = re.search(r"(?<!\d)\d\d?(?!\d)", text)
    if not first_number:
        return None
    if int(first_number[0]) >= ADULT and re.search(r"\bof $", text[: first_number.start()]):
        return int(first_number[0])  # "A musician of 24."
    stated = re.search(_STATED_AGE, text, re.IGNORECASE)
    return int(stated[stated.lastindex or 0]) if stated else None
