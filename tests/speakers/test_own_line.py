import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zadan.decisions.own_line import OwnLine


def new_filter():
    return OwnLine(["Mirel", "ミレル"], ["Tobin", "Dr. Oda", "蓮", "서윤", "User"])


def filtered(pieces):
    line = new_filter()
    return "".join(map(line.feed, pieces)) + line.finish(), line.ended


@pytest.mark.parametrize(
    "reply",
    [
        "Mirel: Tea?",
        "\n\n **Mirel:** Tea?  \n",
        "**Mirel**: Tea?",
        "[Mirel]: Tea?",
        "[Mirel] Tea?",
        "【ミレル】Tea?",
        "ＭＩＲＥＬ：Tea?",
        "Mirel (smiling): Tea?",
        "Mirel: Mirel:\nTea?",
        "[Mirel replies]\nTea?",
        "[Tuesday 5 January 2027, Asia/Tokyo]\n[Mirel]\nTea?",
        "<think>Tobin: no.\nBe kind.</think>\n\nMirel: Tea?",
        "Mirel: <think>Hm.</think> Tea?",
        "</think>\nTea?",
        "Tea?<think>And never a word more",
        "T\0ea\ud83d?",
        "Tobin: Hello.\nI am still Tobin.\nUser: Hi.\nMirel: Tea?",
        "Tobin: Hello.\n[Mirel]\nTea?",
    ],
)
def test_labels_cues_and_reasoning_are_dropped(reply):
    assert filtered([reply]) == filtered(reply) == ("Tea?", False)


@pytest.mark.parametrize(
    "rest",
    [
        "Tobin: Yes please.\nUser: Me too.",
        "\r\n**User:** Me too.",
        "### Tobin:\nYes.",
        "Oda: No.\nMirel: Oh.",
        "蓮：いる",
        "蓮「いる」",
        "서윤: 응",
        "[Tobin]\nYes.",
        "[Mirel replies]",
        "[Friday 8 January 2027, UTC]\nMore.",
    ],
)
def test_a_reply_ends_where_another_line_begins(rest):
    reply = f"Mirel: Tea?\n{rest}"

    assert filtered([reply]) == filtered(reply) == ("Tea?", True)


@pytest.mark.parametrize(
    "reply",
    [
        "One thing about Tobin: he is rash.",
        "Tobin, tea?\nTobin's cup is empty.\nTobina: a stranger.",
        "Orders:\n- Tobin: tea\n- User: coffee",
        "Like so:\n```yaml\nUser: root\n[Tobin]\n<think>\n```\nDone.",
        "Models write `<think>` first, and 1 < 2.",
        "Well.\n[laughs]\n[Tobin](https://example.org) wrote it.",
        "*smiles*\n\n    indented\n蓮根：おいしい",
        "Mirel",
    ],
)
def test_ordinary_text_is_left_as_it_is(reply):
    assert filtered([reply]) == filtered(reply) == (reply, False)


def test_a_repeated_label_goes_and_its_line_stays():
    assert filtered("Mirel:*pours* Tea?\nMirel: Or coffee?") == ("*pours* Tea?\nOr coffee?", False)


def test_labels_count_again_after_a_code_fence():
    assert filtered("```\nx\n```\nTobin: Nice.") == ("```\nx\n```", True)


def test_a_reply_that_is_all_somebody_elses_is_empty():
    assert filtered("Tobin: Hello.\nHow are you?") == ("", False)


def test_text_is_held_back_only_while_it_may_be_a_label():
    line = new_filter()

    shown = [line.feed(piece) for piece in ["H", "i.\n", "To", "bin", ",", " tea", "?\nTobin", ":"]]

    assert shown == ["H", "i.", "", "", "\nTobin,", " tea", "?", ""]
    assert line.ended


def test_a_megabyte_passes_whole():
    reply = "Tob <t\n" * 20_000 + " " * 400_000 + "x" * 460_000

    assert filtered(reply[at : at + 50] for at in range(0, len(reply), 50)) == (reply, False)


PIECES = ["Mirel", "Tobin", "Oda", "Dr. ", "蓮", "Monday", "<think>", "</think>", "```", "**", "tea", ": "]


@settings(max_examples=600)
@given(st.lists(st.sampled_from([*PIECES, *"\n\n\n :：*_[]()【】「`~<#\0"]), max_size=14), st.integers(1, 7))
def test_the_result_is_the_same_however_the_reply_is_split(pieces, size):
    reply = "".join(pieces)
    text, ended = filtered([reply])

    assert filtered(reply[at : at + size] for at in range(0, len(reply), size)) == (text, ended)
    assert text == text.strip()
