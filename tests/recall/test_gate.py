from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.decisions.recall import calls_for_recall, recall_budget
from zadan.decisions.recall.gate import Need
from zadan.decisions.recall.question import MOST_TERMS, read_question

NAMES = {"Mirel": "mirel", "Tobin": "tobin", "葵": "aoi", "서준": "seojun"}


def read(text):
    return read_question(text, NAMES, asker="user", asked="mirel", now=datetime(2026, 6, 15, tzinfo=UTC))


@pytest.mark.parametrize(
    "text",
    [
        "what's my dog's name?",
        "whats my dogs name",
        "WHAT’S MY DOG’S NAME",
        "Mirel what did I order last time",
        "Where did I park.",
        "Do I have any allergies?",
        "Think back to the key.",
        "Tell me again where the key is.",
        "Remind me of the door code.",
        "I forgot the name of that restaurant.",
        "Do you remember the song from the wedding",
        "Do you know what my job is?",
        "Can you tell me where I live?",
        "What did you say your cat was called?",
        "What did I give you for your birthday?",
        "When did Tobin sell the boat?",
        "Would Tobin enjoy a long hike?",
        "That was a long day, and the train was late too. Anyway, which locker is mine?",
        "猫の名前なんだっけ",
        "私の誕生日はいつですか",
        "葵さんの出身はどこ？",
        "前に話した店、覚えてる",
        "내 차 무슨 색이었지",
        "그 식당 이름 기억나?",
        "서준이 고향이 어디야",
    ],
)
def test_a_question_about_the_past_or_a_participant_gets_the_whole_budget(text):
    assert calls_for_recall(text, list(NAMES))
    assert read(text).need is Need.OUTRIGHT


@pytest.mark.parametrize(
    ("text", "need"),
    [
        ("where is the key?", Need.PLAIN),
        ("Mirel, where is the key", Need.PLAIN),
        ("Where is the key? Answer with the place only, in a few words.", Need.PLAIN),
        ("Give me the locker code", Need.PLAIN),
        ("What was that secret about the key?", Need.PLAIN),
        ("鍵はどこ", Need.PLAIN),
        ("열쇠 어디 있어", Need.PLAIN),
        ("Where do you work, Tobin?", Need.PERSONAL),
        ("That sounds like a really lovely weekend. Where did you stay?", Need.PASSING),
        ("What should I cook tonight?", Need.PASSING),
        ("How did it go?", Need.PASSING),
        ("How was your weekend?", Need.PASSING),
        ("Anyone want coffee?", Need.PASSING),
        ("밥 먹었어?", Need.PASSING),
    ],
)
def test_other_questions_get_less(text, need):
    assert read(text).need is need


@pytest.mark.parametrize(
    "text",
    [
        "",
        "?",
        "Good morning, Tobin!",
        "What a lovely day!",
        "When I was young we had a boat.",
        "These songs remind me of summer.",
        "Remember to lock the door.",
        "こんにちは",
        "いつもありがとう。",
        "なんでもいいよ。",
        "좋은 아침이야.",
        "언제나 고마워.",
    ],
)
def test_a_statement_calls_for_nothing(text):
    assert not calls_for_recall(text, list(NAMES))


def test_a_question_after_a_long_paste_is_read():
    assert "dog" in read("Lorem ipsum dolor sit amet. " * 50_000 + "What is my dog called?").topic


def test_the_one_addressed_is_not_the_one_asked_about():
    assert read("Mirel, when did Tobin sell the boat?").subjects == {"tobin"}


@given(st.text() | st.text(alphabet="0123456789 -/?年月日년월일のネー猫차는했다 may Tobin,.'"))
def test_any_text_can_be_read(text):
    question = read(text)

    assert question.topic <= question.weights.keys()
    assert len(question.weights) <= MOST_TERMS


@given(st.integers(0, 2_000_000))
def test_the_budget_leaves_room_for_the_rest_of_the_prompt(cap):
    assert 0 <= recall_budget(cap) <= cap * 0.7
