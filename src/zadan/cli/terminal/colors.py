"""A colour for each speaker."""

import re

from prompt_toolkit.styles import ANSI_COLOR_NAMES

from zadan.values.cast import Cast

_PALETTE = ("ansicyan", "ansiyellow", "ansigreen", "ansimagenta", "ansibrightblue", "ansibrightred")
_RENAMED = {"white": "gray", "brightwhite": "white", "black": "brightblack"}  # Black would not show.


def colors(cast: Cast) -> dict[str, str]:
    """Give each character's style, by id. Those without a colour share out the unused ones, in order."""
    chosen = {each.id: color for each in cast.characters if (color := _color(each.color or ""))}
    unused = [color for color in _PALETTE if color not in chosen.values()] or _PALETTE
    others = [each.id for each in cast.characters if each.id not in chosen]
    return chosen | {other: unused[index % len(unused)] for index, other in enumerate(others)}


def _color(name: str) -> str | None:
    if re.fullmatch("#[0-9a-fA-F]{6}", name):
        return name
    plain = name.lower().replace("_", "")
    ansi = f"ansi{_RENAMED.get(plain, plain)}"
    return ansi if ansi in ANSI_COLOR_NAMES else None
