import json

import pytest

WRONG = "昨日、映画を見ます"
FIX = {"corrected": "昨日、映画を見ました。", "kind": "tense", "reason": "It was yesterday."}


@pytest.fixture(autouse=True)
def teacher(server, monkeypatch):
    def answer(body):
        asked = body["messages"][-1]["content"]
        if "response_format" in body:
            return json.dumps(FIX if asked == WRONG else FIX | {"corrected": asked})
        is_in_english = "into English" in str(asked) or "in English" in str(asked)
        return "A train." if is_in_english else "電車ですね。"

    server.script = answer
    monkeypatch.setenv("LC_ALL", "en_GB.UTF-8")


def test_say_shows_its_correction_apart_from_the_replies(zadan):
    said = zadan("say", "class", WRONG, "--practice", "ja", "--json")

    assert [json.loads(line)["text"] for line in said.out.splitlines()] == ["電車ですね。"]
    assert "昨日、映画を見ました  (す → した) It was yesterday." in said.err
    assert zadan("say", "class", "猫が好きです").err == ""
    assert "#1 ✎ 昨日、映画を見ました" in zadan("chat", "class", input="/corrections\n").out


def test_the_coach_can_have_a_model_of_its_own(zadan, server):
    zadan("say", "class", WRONG, "--practice", "ja", "--coach-model", "openai:teacher")

    assert [request.body["model"] for request in server.requests] == ["test", "teacher"]


def test_practice_with_no_room_leaves_the_last_room_alone(zadan):
    zadan("say", "work", "Hello")

    assert zadan("--practice", "Korean", input="안녕\n").status == 0

    assert "korean" in zadan("rooms").out
    assert "CEFR" not in zadan("prompt", "work", "John").out


def test_a_sitting_from_scene_to_review(zadan):
    lines = [
        "/practice ja N5",
        "/scene hotel",
        WRONG,
        "/translate",
        "/hint",
        "/word 電車",
        "/level b2",
        "/review",
    ]

    chat = zadan("chat", "class", "--cast", "japanese", input="\n".join(lines))

    assert chat.status == 0
    for shown in ("level A1", "/hint", "☐ 朝食の時間を聞く", "A train.", "• 電車ですね。", "level is B2"):
        assert shown in chat.out
    assert "Lines: 1. Corrections: 1. Words saved: 1." in chat.out


def test_words_are_reviewed_listed_exported_and_erased(zadan):
    assert zadan("words", "export", "--format", "anki") == (0, "", "")
    zadan("chat", "class", "--practice", "ko", input="/word 같이 = together\n")

    assert '"같이"\t"together<br>gachi"' in zadan("words", "export", "--format", "anki").out
    assert "1 left for next time" in zadan("words", "review", input="\n1\nq\n").out
    assert "Nothing is due" in zadan("words", "review").out
    assert "같이 (gachi): together" in zadan("words", "list").out
    assert zadan("words", "rm", "1").status == 0
    assert "no card 1" in zadan("words", "rm", "1").err


@pytest.mark.parametrize("option", [("--practice", "Elvish"), ("--practice", "ja", "--level", "Z9")])
def test_an_unknown_language_or_level_is_one_clear_line(zadan, option):
    result = zadan("say", "class", "Hello", *option)

    assert (result.status, result.err.count("\n")) == (1, 1)
    assert f"{option[-1]!r} is not a" in result.err
