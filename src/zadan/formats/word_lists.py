"""Cards as a file for Anki or a spreadsheet."""

import csv
import html
import io
import re
from collections.abc import Iterable, Sequence

from zadan.values.errors import InvalidInput
from zadan.values.practice import Card

FORMATS = ("anki", "csv")
_ANKI_HEADER = "#separator:Tab\n#html:true\n#notetype:Basic\n#columns:Front\tBack\tTags\n#tags column:3\n"
_COLUMNS = ("front", "back", "reading", "note", "language", "kind", "due")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# Even in escaped text, Anki reads the first three as the start of a sound, LaTeX or a cloze deletion.
# The rest could start a formula, if the file is opened in a spreadsheet.
_ANKI_MARKUP = re.compile(r"[\[\\{]|[=+\-@＝＋－＠](?<!\S.)")


def word_list(cards: Sequence[Card], format: str) -> str:
    """Write the cards. With none, the file is empty."""
    if format not in FORMATS:
        raise InvalidInput(f"{format!r} is not a format for words. Use {' or '.join(FORMATS)}.")
    if not cards:
        return ""
    if format == "anki":
        return _ANKI_HEADER + _table(map(_note, cards), "\t")
    return _table([_COLUMNS, *map(_row, cards)], ",")


def _note(card: Card) -> list[str]:
    back = "\n".join(filter(None, (card.back, card.reading, card.note)))
    return [_as_html(card.front), _as_html(back), f"zadan {card.language} {card.kind}"]


def _as_html(text: str) -> str:
    plain = _ANKI_MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", html.escape(text))
    return "<br>".join(plain.splitlines())


def _row(card: Card) -> list[str]:
    cells = (card.front, card.back, card.reading, card.note, card.language, card.kind, f"{card.due:%Y-%m-%d}")
    return [f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells]


def _table(rows: Iterable[Sequence[str]], separator: str) -> str:
    text = io.StringIO()
    # Quoting every cell also keeps one that starts with # from being read as a comment.
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    return text.getvalue()
