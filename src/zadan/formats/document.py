"""Turning a parsed file into typed values, with errors that point at the place to fix."""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from msgspec import Struct
from msgspec.structs import FieldInfo, fields

from zadan.values.cast import fold
from zadan.values.errors import InvalidInput

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""


_MAX_LENGTHS: dict[type, int] = {str: 1_000_000, list: 50_000}
_DESCRIPTIONS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}


def plain_key(key: str) -> str:
    """Reduce a key so that `top_p`, `Top-P` and `topP` are the same."""
    return fold(key).replace("_", "").replace("-", "").replace(" ", "")


def suggestion(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    choices = list(choices)
    nearest = get_close_matches(word[:100].casefold(), choices, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Use one of {', '.join(choices)}."


class Document:
    """Reads data into structs. A field's type may be `Annotated` with a function that checks it.

    A `foreign` file belongs to another program, so it may hold keys that zadan does not know,
    numbers in place of text, and blanks in place of numbers.
    """

    def __init__(self, data: Any, describe: Callable[[Place], str], *, foreign: bool = False) -> None:
        self._data, self._describe, self._foreign = data, describe, foreign
        self._top_keys: Container[str] = ()

    def read[Table: Struct](self, kind: type[Table]) -> Table:
        self._top_keys = _fields(kind).keys()
        return self._table(self._data, kind, ())

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Blame this place for any `InvalidInput` raised inside."""
        try:
            yield
        except InvalidInput as error:
            raise self._error(place, str(error)) from None

    def _error(self, place: Place, problem: str) -> InvalidInput:
        return InvalidInput(f"{self._describe(place)}: {problem}")

    def _wrong_type(self, value: Any, place: Place, remedy: str) -> InvalidInput:
        key = next((step for step in reversed(place) if isinstance(step, str)), "the file")
        return self._error(place, f"{key} can't be {value!r:.60}. {remedy}")

    def _unknown(self, key: str, known: Iterable[FieldInfo]) -> str:
        if plain_key(key) in self._top_keys:  # In TOML, a key added at the end joins the last table.
            return f"{key!r} belongs at the top of the file. Move it above the first [table]."
        return f"{key[:60]!r} is not a key here. {suggestion(key, (each.encode_name for each in known))}"

    def _value(self, value: Any, kind: Any, place: Place) -> Any:
        if (limit := _MAX_LENGTHS.get(type(value))) and len(value) > limit:
            raise self._error(place, f"its length is {len(value):,}, and the limit is {limit:,}. Shorten it.")
        origin, inner = _parts(kind)
        if origin in (Union, UnionType):
            return self._value(value, inner[0], place)
        if origin is Annotated:
            value = self._value(value, inner[0], place)
            with self.at(*place):
                return inner[1](value)
        if origin is tuple:
            items = enumerate(value if isinstance(value, list) else [value])
            return tuple(self._value(item, inner[0], (*place, n)) for n, item in items if item is not None)
        if origin is dict:
            return {
                key: self._value(item, inner[1], (*place, key)) for key, item in self._pairs(value, place)
            }
        if origin is Literal:
            return self._choice(value, inner, place)
        return self._scalar(value, kind, place) if kind in _DESCRIPTIONS else self._table(value, kind, place)

    def _scalar(self, value: Any, kind: type, place: Place) -> Any:
        if self._foreign and kind is str and isinstance(value, int | float):
            return str(value)
        try:
            return msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError:
            raise self._wrong_type(value, place, f"Use {_DESCRIPTIONS[kind]}.") from None

    def _choice(self, value: Any, choices: tuple[str, ...], place: Place) -> str:
        for choice in choices:
            if plain_key(str(value)) == plain_key(choice):
                return choice
        raise self._wrong_type(value, place, suggestion(str(value), choices))

    def _pairs(self, value: Any, place: Place) -> list[tuple[str, Any]]:
        if not isinstance(value, dict):
            raise self._wrong_type(value, place, "Use a table of keys and values.")
        return [(key, item) for key, item in value.items() if item is not None]

    def _table[Table: Struct](self, value: Any, kind: type[Table], place: Place) -> Table:
        known, values = _fields(kind), {}
        for key, item in self._pairs(value, place):
            field = known.get(plain_key(key))
            if self._foreign and (field is None or item == ""):
                continue
            if field is None:
                raise self._error((*place, key), self._unknown(key, known.values()))
            if field.name in values and not self._foreign:
                raise self._error((*place, key), f"{field.encode_name} is given twice. Remove one.")
            values[field.name] = self._value(item, field.type, (*place, key))
        with self.at(*place):
            if missing := [each for each in known.values() if each.required and each.name not in values]:
                raise InvalidInput(f"{missing[0].encode_name} is missing. Add it.")
            return kind(**values)


@cache
def _parts(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    return get_origin(kind), get_args(kind)


@cache
def _fields(kind: type[Struct]) -> dict[str, FieldInfo]:
    return {plain_key(field.encode_name): field for field in fields(kind)}
