import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.cli.terminal.inline import text_of
from zadan.cli.terminal.markdown import Markdown
from zadan.cli.terminal.wrapping import width_of

BITS = [
    "*",
    "**",
    "`",
    "```",
    "_",
    "\\",
    "\n",
    " ",
    "- ",
    "# ",
    "> ",
    "1. ",
    "tea",
    "猫",
    "。",
    "「",
    "안녕",
    "🍵",
]
texts = st.lists(st.sampled_from(BITS), max_size=60)


def rows_of(pieces, width=38):
    markdown = Markdown(width)
    return [row for piece in pieces for row in markdown.feed(piece)] + markdown.finish()


def marked(text):
    groups = itertools.groupby(rows_of(text, 200)[0], key=lambda cell: cell[0].strip())
    return "".join(f"<{style}:{text_of(group)}>" if style else text_of(group) for style, group in groups)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "<sighs> 3~5시, 7~9시 좋아요~ *waves* **「はい」**です",
            "<sighs> 3~5시, 7~9시 좋아요~ <italic:waves> <bold:「はい」>です",
        ),
        ("これは**大事**。그건 *정말*요", "これは<bold:大事>。그건 <italic:정말>요"),
        ("*a **b** c* and `x*y*z`", "<italic:a ><italic bold:b><italic: c> and <underline:x*y*z>"),
        ("## Title", "<bold:Title>"),
        ("* item _one_", "• item <italic:one>"),
        (r"\*starred\*", "*starred*"),
    ],
)
def test_marks_become_styles(text, shown):
    assert marked(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 and 2 * 3 * 4",
        "2**3**4",
        "a_b_c __init__",
        "*args and **kwargs",
        "~~no~~",
        r"¯\_(ツ)_/¯",
        "#1 -5",
    ],
)
def test_other_text_is_shown_as_typed(text):
    assert marked(text) == text


def test_code_is_left_exactly_as_it_is():
    code = "````md\n# *not* a heading\n```\n\t- " + "long " * 20 + "\n````"
    assert "\n".join(map(text_of, rows_of(code + "\n*after*"))) == code + "\nafter"


def test_japanese_wraps_anywhere_but_before_its_punctuation():
    rows = list(map(text_of, rows_of("あいうえお。かきくけこ「さ」", width=10)))
    assert rows == ["あいうえ", "お。かきく", "けこ「さ」"]


@given(texts)
def test_how_a_reply_is_cut_up_makes_no_difference(bits):
    text = "".join(bits)
    assert rows_of(text) == rows_of(bits) == rows_of([text])


@given(texts, st.integers(10, 40))
def test_no_letter_is_lost_or_doubled(bits, width):
    def letters(text):
        return [character for character in text if character not in "*`_\\\n -#>•│"]

    assert letters("".join(map(text_of, rows_of(bits, width)))) == letters("".join(bits))


@given(
    st.lists(st.sampled_from(["tea ", "*so* ", "猫", "好き。", "안녕 ", "🍵 "]), max_size=80),
    st.integers(10, 40),
)
def test_rows_fit_the_width(bits, width):
    assert all(width_of(row) <= width + (row[-1][1] == " ") for row in rows_of(bits, width))


@pytest.mark.parametrize(
    ("opening", "piece"),
    [("", "word "), ("", "猫"), ("", "x"), ("", " "), ("", "*a "), ("", "*"), ("```\n", "x = 1; ")],
)
def test_what_is_drawn_again_stays_small_however_long_the_line(opening, piece):
    markdown = Markdown(80)
    markdown.feed(opening)
    for _ in range(200):
        markdown.feed(piece * 50)
        assert sum(map(len, markdown.draft())) < 3000
