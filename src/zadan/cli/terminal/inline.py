"""Emphasis and code within a line. Whatever is not clearly one of them stays as it was typed."""

import re
from collections.abc import Iterable

Cells = list[tuple[str, str]]
"""Characters, each after its style."""

REACH = 400  # How far a closing mark may be from its opening one. It bounds what a stream holds back.

_MARK = re.compile(r"\\[*`]?|`+|\*+|_+")
# Unlike in CommonMark, punctuation beside a mark doesn't matter, so that **「はい」**です works.
_SPANS = {
    "`": (re.compile(r"`([^`]+)`"), "underline"),
    "*": (re.compile(r"(?<![A-Za-z0-9])\*(\S.*?)(?<![\s*])\*(?![*0-9])"), "italic"),
    "**": (re.compile(r"(?<![A-Za-z0-9])\*\*(\S.*?)(?<=\S)\*\*(?![*0-9])"), "bold"),
    "***": (re.compile(r"\*\*\*(\S.*?)(?<=\S)\*\*\*(?!\*)"), "bold italic"),
    "_": (re.compile(r"(?<![^\s\"“(])_(\w[^_]*)(?<=\S)_(?!\w)"), "italic"),
}


def cells(text: str, style: str) -> Cells:
    return [(style, character) for character in text]


def text_of(row: Iterable[tuple[str, str]]) -> str:
    return "".join(character for _, character in row)


def styled(text: str, style: str, start: int = 0, *, final: bool = True) -> tuple[Cells, int]:
    """Style `text` from `start`, as far as more text could not change it. Also return where that is."""
    done: Cells = []
    while mark := _MARK.search(text, start):
        done += cells(text[start : mark.start()], style)
        read = _read(text, mark, style, final)
        if read is None:
            return done, mark.start()
        done += read[0]
        start = read[1]
    return done + cells(text[start:], style), len(text)


def _read(text: str, mark: re.Match[str], style: str, final: bool) -> tuple[Cells, int] | None:
    limit = mark.start() + REACH
    may_grow = not final and len(text) < limit
    if may_grow and mark.end() == len(text):
        return None
    if mark[0] in _SPANS and not text[mark.end() : mark.end() + 1].isspace():
        pattern, added = _SPANS[mark[0]]
        span = pattern.match(text, mark.start(), limit)
        if may_grow and (not span or span.end() == len(text)):
            return None
        if span:
            inner = f"{style} {added}"
            return (cells(span[1], inner) if mark[0] == "`" else styled(span[1], inner)[0]), span.end()
    return cells(mark[0][-1] if mark[0][0] == "\\" else mark[0], style), mark.end()
