from datetime import UTC, datetime

import pytest

from zadan.decisions.speakers import REASONS, called, handed_to, next_speaker, picked, unprompted
from zadan.values.cast import OWNER, Character
from zadan.values.messages import Message

MIREL = Character(
    "Mirel", "A calm gardener who likes roses. 庭師で、バラが好きです。정원사이고 장미를 좋아한다."
)
TOBIN = Character(
    "Tobin", "A rash musician. ギターが好きな音楽家です。음악을 좋아하는 사람이다.", secret="He sails."
)
ODA = Character("Oda", "An accountant who knows taxes. 税金に詳しい会計士です。세금을 잘 아는 회계사다.")
CAST = [MIREL, TOBIN, ODA]


def said(author, text, reason=""):
    author_id = OWNER if author == "User" else author
    at = datetime(2027, 1, 5, tzinfo=UTC)
    return Message(id=1, author=author, author_id=author_id, text=text, at=at, reason=reason)


def summary(due):
    assert all(each.reason in REASONS for each in due)
    return [f"{each.character.name} {each.reason}" for each in due]


def natural(text, history=(), cast=CAST):
    return summary(unprompted(text, "natural", cast, history))


GIFT = [
    said("User", "Mirel, what should I get Tobin for his birthday?"),
    said("Mirel", "A scarf. Tobin, would you wear one?", "named"),
    said("Tobin", "Gladly. Shall I come shopping too?", "asked"),
]


def test_the_named_answer_in_the_order_of_the_line():
    assert summary(called("Oda and Mirel, tea?", CAST)) == ["Oda named", "Mirel named"]


def test_everyone_answers_once_with_the_named_first():
    due = called("Hello everyone! Oda, you start.", CAST)

    assert summary(due) == ["Oda named", "Mirel everyone", "Tobin everyone"]


@pytest.mark.parametrize(
    "line",
    ["Why that?", "Tell me more.", "Is a wool scarf warm?", "どうして？", "それはなぜ？", "왜 그거야?"],
)
def test_a_follow_up_stays_with_whoever_was_asked_across_hand_offs(line):
    assert natural(line, GIFT) == ["Mirel follow-up"]


def test_a_follow_up_stays_through_lines_that_name_nobody():
    history = [*GIFT, said("User", "Why that?"), said("Mirel", "It is cold.", "follow-up")]

    assert natural("Really?", history) == ["Mirel follow-up"]


@pytest.mark.parametrize(
    "line", ["Yes, come along.", "Saturday suits me. And you?", "うん、来て", "응, 같이 가자"]
)
def test_an_answer_goes_to_the_character_who_asked(line):
    assert natural(line, GIFT) == ["Tobin follow-up"]


def test_after_everyone_spoke_a_follow_up_goes_to_the_answer_that_it_picks_up():
    history = [
        said("User", "Everyone, where should I go?"),
        said("Mirel", "Lisbon.", "everyone"),
        said("Tobin", "Berlin.", "everyone"),
        said("Oda", "Stay home.", "everyone"),
    ]

    assert natural("Why Berlin?", history) == ["Tobin follow-up"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("How do I file my taxes?", "Oda"),
        ("What music is good for running?", "Tobin"),
        ("税金はいつ払うんですか？", "Oda"),
        ("ギターを始めるには何が必要ですか？", "Tobin"),
        ("세금은 언제 내요?", "Oda"),
        ("어떤 음악이 좋아요?", "Tobin"),
    ],
)
def test_a_new_subject_goes_to_whoever_it_suits(line, name):
    assert natural(line, GIFT) == [f"{name} suits"]


@pytest.mark.parametrize(
    "line",
    [
        "Where can I learn to sail?",  # Only Tobin's secret speaks of sailing.
        "By the way, is that clock right?",
        "好きな映画は何ですか？",
        "좋아하는 영화가 뭐예요?",
    ],
)
def test_a_subject_that_suits_nobody_goes_to_the_longest_silent(line):
    assert natural(line, GIFT) == ["Oda silent"]


@pytest.mark.parametrize("line", ["Hi!", "Good morning, how are you?", "こんにちは！", "안녕하세요"])
def test_a_greeting_goes_to_all_of_a_small_cast_and_one_of_a_large(line):
    assert natural(line) == ["Mirel greeting", "Tobin greeting", "Oda greeting"]
    assert natural(line, cast=[*CAST, Character("Ines"), Character("Bram")]) == ["Mirel silent"]


@pytest.mark.parametrize(
    "line", ["Hi, how do I file taxes?", "こんにちは、税金の相談です", "안녕하세요, 세금 질문이요"]
)
def test_a_question_after_a_hello_is_no_greeting(line):
    assert natural(line) == ["Oda suits"]


def test_fixed_policies_keep_cast_order():
    assert summary(unprompted("Well?", "all", CAST, GIFT)) == [f"{each.name} in-order" for each in CAST]
    assert summary(unprompted("Well?", "round-robin", CAST, [])) == ["Mirel in-order"]
    assert summary(unprompted("Well?", "round-robin", CAST, GIFT)) == ["Tobin in-order"]


@pytest.mark.parametrize("policy", ["natural", "all", "round-robin", "model"])
@pytest.mark.parametrize("line", ["", "?", "Why that?"])
def test_somebody_able_always_answers(policy, line):
    assert summary(unprompted(line, policy, [ODA], GIFT)) == ["Oda only"]
    assert unprompted(line, policy, [TOBIN, ODA], GIFT)[0].character in (TOBIN, ODA)


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        ("Thanks! Tobin, what do you think?", ["Tobin"]),
        ("Thanks, Tobin. How was Berlin?", ["Tobin"]),
        ("Thanks, Tobin. Oda, what would it cost?", ["Oda"]),
        ("Tobin, tell them about Berlin.", ["Tobin"]),
        ("What do you all think?", ["Tobin", "Oda"]),
        ("Tobinさんはどう思いますか？", ["Tobin"]),
        ("Oda 씨, 설명해 주세요.", ["Oda"]),
        ("Thanks, Tobin.", []),
        ("See you, Tobin!", []),
        ("Tobinさん、ありがとう。", []),
        ("Tobinさん、よろしくお願いします。", []),
        ("Tobin 씨, 안녕하세요.", []),
        ("Hi everyone, how are you?", []),
        ("Have you met Tobin?", []),
        ("Mirel, what were you thinking?", []),
        ("Thanks, Tobin. Mako, what about you?", []),
    ],
)
def test_a_reply_hands_the_turn_only_to_those_it_asks(reply, names):
    due = handed_to(said("Mirel", reply), CAST, people=["Mako"])

    assert summary(due) == [f"{name} asked" for name in names]


def test_going_on_starts_with_whoever_was_left_asked():
    assert summary([next_speaker(CAST, GIFT[:2])]) == ["Tobin asked"]
    assert summary([next_speaker(CAST, GIFT)]) == ["Oda silent"]
    assert summary([next_speaker(CAST, [])]) == ["Mirel silent"]


@pytest.mark.parametrize(
    ("answer", "choice"),
    [
        (" tobin.", TOBIN),
        ('{"next": "Tobin"}', TOBIN),
        ("Tobinさん", TOBIN),
        ("<think>Mirel or Oda?</think>**Oda**", ODA),
        ("Today it is Oda", ODA),
        ("Tobin or Mirel", None),
        ("Yoda", None),
        ("", None),
    ],
)
def test_a_models_choice_counts_only_if_it_names_one_character(answer, choice):
    assert picked(answer, CAST) == choice
