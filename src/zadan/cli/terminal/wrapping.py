"""Breaking a line into rows, between words or between Japanese characters."""

import re

from prompt_toolkit.utils import get_cwidth

from zadan.cli.terminal.inline import Cells, cells, text_of

_WIDE = "\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_NO_BREAK_BEFORE = "、。，．！？：；）」』】〉》ー〜…々ぁぃぅぇぉっゃゅょァィゥェォッャュョ\u3099\u309a,.!?)"
# What stays on one row: a word, or one Japanese character with the punctuation that clings to it.
_UNIT = re.compile(rf" +|[「『（【〈《]{{0,2}}(?:[{_WIDE}]|[^ {_WIDE}]+)[{_NO_BREAK_BEFORE}]{{0,3}}")
_LEAD = re.compile(r"[ -~]{0,24}?  +")


def wrapped(line: Cells, first_width: int, width: int) -> list[Cells]:
    """Leave a word that is wider than a row, such as an address, whole. The terminal folds it."""
    rows, start, left = [], 0, first_width
    for unit in _UNIT.finditer(text_of(line)):
        size = sum(map(get_cwidth, unit[0]))
        if size > left and unit.start() > start and unit[0][0] != " ":
            rows.append(_without_end_spaces(line[start : unit.start()]))
            start, left = unit.start(), width
        left -= size
    return [*rows, line[start:]]


def plain_rows(text: str, style: str, width: int) -> list[Cells]:
    """Wrap text that is not Markdown, each line under its own indent or second column."""
    rows = []
    for line in text.split("\n"):
        lead = _LEAD.match(line)
        indent = lead.end() if lead and lead.end() <= width // 2 else 2 * bool(lead)
        first, *rest = wrapped(cells(line, style), width, width - indent)
        rows += [first, *(cells(" " * indent, "") + row for row in rest)]
    return rows


def width_of(row: Cells) -> int:
    return sum(get_cwidth(character) for _, character in row)


def _without_end_spaces(row: Cells) -> Cells:
    while row and row[-1][1] == " ":
        row.pop()
    return row
