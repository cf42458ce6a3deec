"""Reading TOML, and finding the line that a value came from, which `tomllib` does not keep."""

import re
import tomllib
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from zadan.files import MEGABYTE, check_size
from zadan.formats.document import Document, Place, plain_key
from zadan.values.errors import InvalidInput

MAX_SIZE = MEGABYTE
MAX_DEPTH = 20

# Strings and comments, which hide brackets and line ends, and then the marks that matter.
_TOKEN = "|".join(
    (
        r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}',
        r"'''(?:[^']|'(?!''))*+'{0,5}",
        r'"(?:[^"\\\n]|\\.)*+"?',
        r"'[^'\n]*+'?",
        r"#.*",
        r"[\[\]{}\n.=,]",
    )
)


def toml_document(text: str, name: object) -> Document:
    check_size(text, MAX_SIZE, name)
    ends = [*_statement_ends(text, name), len(text)]
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # What was never closed fails only at the end of the file, so blame the line that opened it.
        line = error.lineno if error.pos < len(text) else _line_after(text, [0, *ends][-2])
        remedy = _remedy(text[error.pos : error.pos + 1])
        raise InvalidInput(f"{name}, line {line}: this is not valid TOML ({error.msg}). {remedy}") from None
    except ValueError:
        raise InvalidInput(f"{name} has a number with thousands of digits. Put it in quotes.") from None
    return Document(data, lambda place: f"{name}, line {_line_of(place, data, text, ends)}")


def _remedy(letter: str) -> str:
    """Word processors and input methods type spaces and quotes that look like TOML's, and are not."""
    if letter.isascii() or letter.isalnum():
        return "Check its quotes and brackets."
    return f"It has {letter!r} ({unicodedata.name(letter, 'unnamed').lower()}). Retype that in plain ASCII."


def _statement_ends(text: str, name: object) -> Iterator[int]:
    """Yield each offset at which the text could be cut and still be TOML."""
    depth = dots = 0
    for token in re.finditer(_TOKEN, text):
        mark = token[0]
        depth += (mark in ("[", "{")) - (mark in ("]", "}"))
        dots = 0 if mark in ("\n", "=", ",") else dots + (mark == ".")
        if max(depth, dots) > MAX_DEPTH:  # tomllib's memory grows with the square of a dotted key.
            where = f"{name}, line {_line_after(text, token.start())}"
            raise InvalidInput(f"{where}: this is nested more than {MAX_DEPTH} deep. Check the brackets.")
        if mark == "\n" and depth == 0:
            yield token.end()


def _line_of(place: Place, data: Any, text: str, ends: list[int]) -> int:
    """Search for the shortest beginning of the file that has this value."""
    index = bisect_left(ends, True, key=lambda end: _holds(tomllib.loads(text[:end]), place, data))
    return _line_after(text, ends[index - 1] if 0 < index < len(ends) else 0)


def _line_after(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _holds(part: Any, place: Place, whole: Any) -> bool:
    for step in place:
        if isinstance(step, int):
            part, whole = (each if isinstance(each, list) else [each] for each in (part, whole))
            is_there = step < len(part)
        else:
            step = step if step in whole else next(key for key in whole if plain_key(key) == plain_key(step))
            is_there = step in part
        if not is_there:
            return False
        part, whole = part[step], whole[step]
    return True
