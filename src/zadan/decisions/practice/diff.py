"""The smallest change that turns one line into another."""

import re
from difflib import SequenceMatcher

from zadan.values.cast import fold
from zadan.values.corrections import Piece

_UNSPACED = "ぁ-ヺー一-鿿々\u0e00-\u0e7f"
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0980-\u09ff\u0b80-\u0bff"  # \w leaves out vowel signs.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])"
_TOKEN = re.compile(rf"({_LETTER}+(?:['’]{_LETTER}+)*|[{_UNSPACED}])")


def tokens(text: str) -> list[str]:
    """Split into words, or into characters where the script has no spaces, in a form fit to compare."""
    return [re.sub("['’]", "", fold(token)) for token in _TOKEN.findall(text)]


def pieces(old: str, new: str) -> tuple[Piece, ...]:
    """Compare two lines. The learner's own punctuation and capitals stay wherever the words do."""
    before, after = _TOKEN.split(old), _TOKEN.split(new)  # Gaps and tokens take turns, from a gap.
    found = [Piece(before[0], before[0])]
    for tag, i, end_i, j, end_j in SequenceMatcher(None, tokens(old), tokens(new), False).get_opcodes():
        was, now = before[2 * i + 1 : 2 * end_i + 1], after[2 * j + 1 : 2 * end_j + 1]
        if tag == "equal":
            found += _same("".join(was[:-1]), was[-1])
        elif was and now:
            found += [Piece("".join(was[:-1]), "".join(now[:-1])), *_same(was[-1])]
        elif i == 0 or 2 * end_i + 1 < len(before):
            found.append(Piece("".join(was), "".join(now)))
        else:  # At the very end, the change goes before the closing mark.
            gap = found.pop().old
            added = "".join([after[2 * j], *now[:-1]]) if now else ""
            found += [Piece("".join([gap, *was[:-1]]) if was else "", added), *_same(before[-1])]
    return _joined(found)


def with_only(found: tuple[Piece, ...], changed: int) -> str:
    """Give the line with one of its changes made, and none of the others."""
    return "".join(piece.new if place == changed else piece.old for place, piece in enumerate(found))


def _same(*texts: str) -> list[Piece]:
    return [Piece(text, text) for text in texts]


def _joined(found: list[Piece]) -> tuple[Piece, ...]:
    joined: list[Piece] = []
    for piece in found:
        if joined and piece.old == piece.new and joined[-1].old == joined[-1].new:
            joined[-1:] = _same(joined[-1].old + piece.old)
        elif piece.old or piece.new:
            joined.append(piece)
    return tuple(joined)
