"""Reading JSON that a stranger wrote or a person edited, within limits of size and depth."""

import re
from typing import Any

import msgspec

from zadan.files import MEGABYTE
from zadan.formats.document import Document, Place
from zadan.values.errors import InvalidInput

MAX_SIZE = 32 * MEGABYTE
MAX_VALUES = 2_000_000
MAX_DEPTH = 64
MAX_COMMENTED_SIZE = MEGABYTE

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = _STRING + r"|//.*|/\*[\s\S]*?(?:\*/|\Z)"
_TRAILING_COMMA = _STRING + r"|,(?=\s*+[\]}])"
# JavaScript writes one where it has cut a text short.
_HALF_EMOJI = r"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w"


def parse_json(text: str, name: object) -> Any:
    """Parse JSON, with the comments and trailing commas that .NET and editors allow."""
    if len(text) > MAX_SIZE or sum(map(text.count, ",[{")) > MAX_VALUES:
        limits = f"{MAX_SIZE // MEGABYTE} MB or {MAX_VALUES:,} values"
        raise InvalidInput(f"{name} is over the limit of {limits}. Use a smaller file.")
    too_deep = InvalidInput(f"{name} is nested more than {MAX_DEPTH} deep. Check that it is the right file.")
    try:
        data = _decode(text, name)
    except RecursionError:
        raise too_deep from None
    if _is_too_deep(data):
        raise too_deep
    return data


def json_document(data: Any, name: object) -> Document:
    def describe(place: Place) -> str:
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in place)
        return f"{name}, at {path.removeprefix('.')}" if path else str(name)

    return Document(data, describe, foreign=True)


def _decode(text: str, name: object) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        plain = _without_extras(text) if len(text) <= MAX_COMMENTED_SIZE else text
    try:
        return msgspec.json.decode(plain)
    except msgspec.DecodeError as error:
        problem, _, offset = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
        line = plain.rstrip().encode().count(b"\n", 0, int(offset[:-1]) if offset else None) + 1
        raise InvalidInput(
            f"{name}, line {line}: this is not valid JSON ({problem}). Check its quotes, commas and brackets."
        ) from None


def _without_extras(text: str) -> str:
    # Line ends stay, so that an error still names the right line.
    for pattern in (_COMMENT, _TRAILING_COMMA, _HALF_EMOJI):
        text = re.sub(pattern, lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    return text


def _is_too_deep(data: Any) -> bool:
    level = [data] if isinstance(data, dict | list) else []
    for _ in range(MAX_DEPTH):
        children = (child for each in level for child in (each.values() if isinstance(each, dict) else each))
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)
