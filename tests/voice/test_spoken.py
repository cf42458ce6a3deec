import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.decisions.spoken import LONGEST, Sentences, language_of, sentences

SAID = {
    "*bows* 「いらっしゃいませ」": ["いらっしゃいませ"],
    "（笑）今日(きょう)は晴れ。それは*本当に*いいね！ww": ["今日は晴れ。", "それは本当にいいね！"],
    "＊手を振る＊「おはよう。」元気?うん": ["おはよう。", "元気?", "うん"],
    "*웃으며* 안녕하세요! (손을 흔든다) 잘 지냈어요? ㅋㅋ": ["안녕하세요!", "잘 지냈어요?"],
    "*She sits. She sighs.* Fine. [door slams] Who's there?": ["Fine.", "Who's there?"],
    "I *really* do. Well *sighs* fine. *This* one? _nods_": ["I really do.", "Well fine.", "This one?"],
    "*Smiles* hey there. *sigh* fine. (softly) bye": ["hey there.", "fine.", "bye"],
    "(whispering) The train (the fast one) has left.": ["The train the fast one has left."],
    "Dr. Lee paid $3.50, e.g. for tea. So did I. Yes": [
        "Dr. Lee paid $3.50, e.g. for tea.",
        "So did I.",
        "Yes",
    ],
    "# Plan\n1. **Eat.** Then ~~nap~~\n- go\n> Quoted\n---": ["Plan", "Eat.", "Then nap", "go", "Quoted"],
    "Run `rm x. y` now.\n```py\nprint('Hi. There')\n```\nDone.": ["Run now.", "Done."],
    "See [the map](https://a.example/m) or www.a.example/x_y?z=1 today.": ["See the map or today."],
    "Mail me@a.example soon ![a cat](cat.png)": ["Mail soon"],
    "It is 20°C 😀👍🏽 :) <b>nice</b> ❤️!": ["It is 20°C nice!"],
    "2*3 is 6, and snake_case_name stays.": ["2×3 is 6, and snake case name stays."],
    "I (think so. Really": ["I (think so.", "Really"],
    "*waves* 👋": [],
}


@pytest.mark.parametrize("reply", SAID)
def test_only_the_spoken_words_are_said(reply):
    assert sentences(reply) == SAID[reply]


def test_a_sentence_is_given_as_soon_as_it_has_ended():
    cutter = Sentences()
    assert cutter.feed("Hello there.") == []
    assert cutter.feed(" *looks up. ") == ["Hello there."]
    assert cutter.feed("Smiles.* はい。そ") == ["はい。"]


PIECES = st.sampled_from(
    [
        *"*_`()[]（）「」.!?。 \n<>",
        "**",
        "```",
        ". ",
        "Dr",
        "word",
        "日本",
        "안녕",
        "1",
        "https://a.example",
        "x" * 200,
    ]
)


@given(st.lists(PIECES | st.sampled_from(list(SAID)), max_size=25).map("".join), st.integers(1, 9))
def test_how_a_reply_is_split_changes_nothing(reply, size):
    cutter = Sentences()
    streamed = [said for at in range(0, len(reply), size) for said in cutter.feed(reply[at : at + size])]
    assert streamed + cutter.finish() == sentences(reply)
    assert all(0 < len(said) <= LONGEST for said in streamed)


def test_a_stray_bracket_holds_nothing_back_for_long():
    assert Sentences().feed("Well (no. " + "and so on " * 60)[0] == "Well (no."


@pytest.mark.parametrize(
    ("sentence", "usual", "language"),
    [
        ("いらっしゃいませ", None, "ja"),
        ("了解。", None, "ja"),
        ("你好。", "zh", "zh"),
        ("안녕하세요", "en", "ko"),
        ("OK!", "ja", "ja"),
        ("It means good morning.", "ja", "en"),
        ("Buenos dias a todos.", "es", "es"),
        ("Hello.", None, "en"),
    ],
)
def test_a_sentence_is_said_in_its_own_language(sentence, usual, language):
    assert language_of(sentence, usual) == language
