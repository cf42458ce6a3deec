"""Refusing a Python caller's argument of the wrong type, before it fails somewhere deep."""

import os
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import Any

from zadan.engine.options import PracticeOptions, RoomOptions
from zadan.values.cast import Cast, Character
from zadan.values.errors import InvalidInput
from zadan.values.messages import Picture


def _is(kind: Any) -> Callable[[object], bool]:
    return lambda value: isinstance(value, kind)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _are_pictures(value: object) -> bool:
    return isinstance(value, Sequence) and all(map(_is(Picture), value))


# The arguments, what will do for them, and how to say so.
_RULES: tuple[tuple[Iterable[str], Callable[[Any], bool], str], ...] = (
    (["name", "author"], lambda name: not isinstance(name, bytes | list | None), "a name"),
    (["text", "memory", "timezone", *PracticeOptions.__annotations__], _is(str), "a string"),
    (["temperature", "top_p"], _is(Real), "a number"),
    (["max_tokens"], _is(Integral), "a whole number"),
    (["tools", "calendars", "allow"], _is_list, "a list"),
    (["audience"], _is(Iterable), "a list of names"),
    (["pictures"], _are_pictures, "a list of what zadan.formats.pictures.read_picture returns"),
    (["debug", "consent"], lambda value: callable(value) or not value, "a function"),
    (["cast"], _is(Cast | Character | os.PathLike | Iterable), "characters, a path or a cast's name"),
    (["model"], lambda model: isinstance(model, str) or hasattr(model, "stream"), '"provider:name"'),
    (["db"], lambda db: isinstance(db, str | os.PathLike) or hasattr(db, "scrub"), "a path or an address"),
)
_BY_NAME = {name: (fits, remedy) for names, fits, remedy in _RULES for name in names}


def check_types(**arguments: object) -> None:
    for name in arguments.keys() & _BY_NAME.keys():
        fits, remedy = _BY_NAME[name]
        if not fits(value := arguments[name]):
            raise InvalidInput(f"{name} can't be {value!r:.60}. Give {remedy}.")


def check_room(name: object, cast: object, options: RoomOptions) -> None:
    if unknown := options.keys() - RoomOptions.__annotations__.keys():
        raise TypeError(f"A room has no option called {unknown.pop()!r}.")
    given = {"cast": cast, **options}
    check_types(name=name, **{key: value for key, value in given.items() if value is not None})
