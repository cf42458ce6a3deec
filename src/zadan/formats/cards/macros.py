"""A card's {{macros}}. They are expanded once, at load, so that its prompt stays the same."""

import re
from collections.abc import Sequence
from random import Random

from zadan.formats.json_text import MAX_SIZE
from zadan.values.cast import Person
from zadan.values.errors import InvalidInput

MAX_MACROS = 500_000

_INNER = r"\{\{[^{}]*+\}\}"
_MACRO = re.compile(rf"\{{\{{((?:[^{{}}]|{_INNER})*+)\}}\}}|<(bot|char|user)>", re.IGNORECASE)
_TRIM = "\0"
# A time fixed at load would soon be false, and every prompt ends with the real one.
_CLOCK = {"time": "the current time", "date": "today", "weekday": "today", "isodate": "today"}


class Macros:
    def __init__(
        self, file: str, char: str, user: Person, others: Sequence[str], group: Sequence[str]
    ) -> None:
        self._file = file
        self._random = Random(char)
        self._values = {
            **dict.fromkeys(("char", "bot"), char),
            **dict.fromkeys(("original", "noop"), ""),
            "user": user.name,
            "persona": user.about,
            "group": ", ".join(group),
            "notchar": ", ".join([user.name, *others]),
            "newline": "\n",
            "trim": _TRIM,
            **_CLOCK,
        }
        self._count = self._size = 0
        self.hidden_keys: list[str] = []  # Those of the text that was last expanded.
        self.unsupported: dict[str, None] = {}

    def expand(self, text: str) -> str:
        self.hidden_keys = []
        pieces = self._substitute(text.replace("\r\n", "\n")).split(_TRIM)
        return "".join(piece.strip("\n") for piece in pieces).strip()

    def _substitute(self, text: str) -> str:
        return _MACRO.sub(self._counted, text)

    def _counted(self, macro: re.Match[str]) -> str:
        value = self._value((macro[1] or macro[2] or "").strip())
        value = macro[0] if value is None else value
        self._count, self._size = self._count + 1, self._size + len(value)
        if self._count > MAX_MACROS or self._size > MAX_SIZE:
            raise InvalidInput(f"{self._file} has too many macros, or they expand too far. Remove some.")
        return value

    def _value(self, macro: str) -> str | None:
        name, argument = re.split(r"\s*+(?=:)|\s++|$", macro, maxsplit=1)
        name = name.lower()
        if name.startswith("//") or name == "comment":
            return ""
        if name in _CLOCK:
            self.unsupported[name] = None
        if name in self._values and not argument:
            return self._values[name]
        value = self._call(name, argument.removeprefix(":")) if argument else None
        if value is None and name:
            self.unsupported[name[:40]] = None
        return value

    def _call(self, name: str, argument: str) -> str | None:
        if name in ("random", "pick"):
            return self._substitute(self._random.choice(_choices(argument)).strip())
        argument = argument.removeprefix(":").strip()
        if name == "hidden_key":
            self.hidden_keys.append(argument)
            return ""
        if name == "reverse":
            return self._substitute(argument)[::-1]
        return self._roll(argument) if name == "roll" else None

    def _roll(self, formula: str) -> str | None:
        dice = re.fullmatch(r"(?:(\d{0,2})d)?([1-9]\d{0,8})([+-]\d{1,9})?", formula.lower().replace(" ", ""))
        if not dice:
            return None
        count, sides, bonus = int(dice[1] or 1), int(dice[2]), int(dice[3] or 0)
        self._count += count
        return str(sum(self._random.choices(range(1, sides + 1), k=count)) + bonus)


def _choices(argument: str) -> list[str]:
    if argument.startswith(":"):
        return re.findall(rf"::((?:{_INNER}|[^:]|:(?!:))*+)", f":{argument}")
    choices = re.findall(rf",((?:{_INNER}|\\,|[^,])*+)", f",{argument}")
    return [choice.replace("\\,", ",") for choice in choices]
