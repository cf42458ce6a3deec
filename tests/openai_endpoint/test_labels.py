from hypothesis import given
from hypothesis import strategies as st

from zadan.web.openai.labels import Labeller, labelled, split

NAMES = ["Ann", "Anna", "美咲", "R2 (D2)"]
BITS = [*NAMES, *(f"\n{name}:" for name in NAMES), ":", " ", "\n", "\r\n", "\n\n", "An", "> ", "```", "word"]
REPLIES = st.lists(
    st.tuples(st.sampled_from(NAMES), st.lists(st.sampled_from(BITS)).map("".join).filter(str.strip)),
    min_size=1,
)


def unquoted(text):
    return text.replace("> ", "").replace(">", "").replace("\r", "").strip()


@given(REPLIES)
def test_whatever_they_say_comes_back_under_the_same_speakers(replies):
    back = split(labelled(replies, NAMES), NAMES, "nobody")
    assert [(name, unquoted(text)) for name, text in back] == [
        (name, unquoted(text)) for name, text in replies
    ]


@given(REPLIES, st.integers(1, 5))
def test_the_text_is_the_same_however_it_is_cut_into_pieces(replies, size):
    labeller, written = Labeller(NAMES), ""
    for name, text in replies:
        labeller.begin(name)
        written += "".join(labeller.feed(text[at : at + size]) for at in range(0, len(text), size))
        written += labeller.end()
    assert written == labelled(replies, NAMES)


def test_only_a_line_that_poses_as_a_label_is_changed():
    said = "Ask Anna: she knows.\nAnna: I do not.\nAnnals: none"
    assert labelled([("Ann", said)], NAMES) == "Ann: Ask Anna: she knows.\n> Anna: I do not.\nAnnals: none"


def test_a_reply_that_opens_with_code_starts_on_its_own_line():
    assert labelled([("Ann", "```py\n1\n```")], NAMES) == "Ann:\n```py\n1\n```"


def test_text_before_any_label_goes_to_the_given_speaker():
    assert split(" Hello.\r\n\r\n美咲:はい\r\n", NAMES, "Ann") == [("Ann", "Hello."), ("美咲", "はい")]
