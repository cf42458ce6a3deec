import json
from pathlib import Path

import pytest
from PIL import Image

from tests.support.server import Calls, Cut, Error, Text

CONTROLS = "\x1b\x07\x08\r\x9b\x9d\u202e\u2066"


def test_each_run_carries_on_the_same_chat(zadan, server, stored):
    server.script = ["Jazz.", "Because."]
    assert zadan("say", "cafe", "John, what music?") == (0, "John: Jazz.\n", "")
    assert zadan("say", "cafe", "-", input="\ufeffWhy\r\nthat?\r\n").out == "John: Because.\n"
    assert [text for _, text, _ in stored("cafe")] == ["John, what music?", "Jazz.", "Why\nthat?", "Because."]
    assert [server.requests[1].text.count(text) for text in ("what music?", "Jazz.")] == [1, 1]


def test_json_is_one_line_for_each_reply(zadan, server):
    server.script = [Cut("Lost"), "One\ntwo."]
    replies = map(json.loads, zadan("say", "cafe", "Everyone, hi", "--json").out.splitlines())
    assert [(each["author"], each["text"]) for each in replies] == [
        ("John", "One\ntwo."),
        ("Emily", "One\ntwo."),
    ]


def test_a_reply_that_starts_again_says_so(zadan, server):
    server.script = [Cut("I was about ", "to say"), "Hello."]
    assert (
        zadan("say", "cafe", "John, hi").out == "John: I was about to say\n[starting again]\nJohn: Hello.\n"
    )


def test_a_whisper_is_marked_and_private(zadan):
    assert zadan("say", "cafe", "saffron", "--whisper", "emily").out == "Emily (whisper): Okay.\n"
    assert "saffron" in zadan("prompt", "cafe", "Emily").out
    assert "saffron" not in zadan("prompt", "cafe", "John").out


def test_options_reach_the_model_and_are_remembered(zadan, server):
    options = ["--temperature", "0", "--top-p", "0.5", "--max-tokens", "33", "--model", "openai:other"]
    zadan("say", "plain", "Hi", "--system", "Answer in rhyme.", *options)
    zadan("say", "plain", "Again")
    for request in server.requests:
        assert "Answer in rhyme." in request.text
        assert (request.body["model"], request.body["temperature"], request.body["top_p"]) == (
            "other",
            0,
            0.5,
        )
        assert 33 in request.body.values()


def test_debug_prints_json_without_the_key(zadan, server):
    result = zadan("say", "cafe", "John, hi", "--debug")
    request, response = map(json.loads, result.err.splitlines())
    assert "John, hi" in json.dumps(request) and response["response"]["text"] == "Okay."
    assert result.out == "John: Okay.\n" and server.env["OPENAI_API_KEY"] not in result.err


def test_a_tool_call_is_shown_apart_from_the_reply(zadan, server):
    server.script = [Calls(("calculator", {"expression": "6*7"})), "It is 42."]
    result = zadan("say", "cafe", "John, 6*7?", "--tool", "calculator")
    assert result == (0, "John: It is 42.\n", '[John uses calculator {"expression":"6*7"}]\n')


@pytest.mark.parametrize("allow", [[], ["--allow", "add_event"]])
def test_without_a_terminal_a_change_needs_allow(zadan, server, allow):
    calendar = Path("my.ics")
    calendar.write_text("BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\nEND:VCALENDAR\n")
    server.script = [Calls(("add_event", {"title": "Tea", "when": "tomorrow 15:00"})), "Well."]
    result = zadan("say", "cafe", "John, book it", "--calendar", "my.ics", *allow)
    assert ("SUMMARY:Tea" in calendar.read_text()) == bool(allow) == ("--allow" not in result.err)


def test_a_picture_reaches_the_model(zadan, server):
    Image.new("RGB", (8, 8)).save("dot.png")
    zadan("say", "cafe", "John, look", "--picture", "dot.png")
    assert "data:image/png;base64," in json.dumps(server.requests[0].body)


def test_control_sequences_never_reach_the_output(zadan, server):
    server.script = [
        Text("a\x1b[2Jb\x1b]0;title\x07c\x1b", "[31m\x08\r\x9b1m\x9d\u202e\u2066 tea"),
        Error(400, CONTROLS),
    ]
    Path("cast.toml").write_text('[[character]]\nname = "Ann\\u202e"\npersona = "\\u001b[2J"')
    results = [
        zadan("say", "cafe\u202e", "hi", "--cast", "cast.toml"),
        zadan("say", "cafe\u202e", "hi", "--debug"),
        zadan("chat", "cafe\u202e", input="/log\n/cast\n/prompt\n/\x1b[2J"),
        zadan("rooms"),
        zadan("search", "tea"),
        zadan("rooms", "\x1b[2J"),
        zadan("say", "other", "hi", "--cast", "\x1b[2J.toml"),
    ]
    assert "abc" in results[0].out
    for result in results:
        assert result.out + result.err and not set(result.out + result.err) & set(CONTROLS)


def test_json_escapes_control_characters_and_loses_none(zadan, server):
    server.script = ["a\x1b[2J\x9b\u202eb"]
    printed = zadan("say", "cafe", "John, hi", "--json").out
    assert printed.isascii() and json.loads(printed)["text"] == server.script[0]


@pytest.mark.parametrize("text", ["-5 degrees", "- milk: two", "- hi", "-_-", "--- a/file\n+++ b/file"])
def test_a_line_may_start_with_a_minus(zadan, stored, text):
    assert zadan("say", "cafe", text, "--system", "- Be brief.", "-m", "openai:test").status == 0
    assert stored("cafe")[0][1] == text


def test_a_misspelt_option_is_not_said(zadan, server):
    result = zadan("say", "cafe", "--jsno")
    assert result.status == 2 and "--json" in result.err and not server.requests
