import json
from pathlib import Path

from PIL import Image

from tests.support.server import Error


def room_names(zadan):
    return [row.split()[0] for row in zadan("rooms").out.splitlines()]


def test_each_line_is_a_message_until_exit(zadan, stored):
    result = zadan("chat", "cafe", input="John, one\r\n\n  \nEmily, two\rExit\nnever said\n")
    assert result == (0, "John: Okay.\nEmily: Okay.\n", "")
    assert len(stored("cafe")) == 4


def test_a_bad_line_is_reported_and_the_rest_are_said(zadan, server):
    server.script = [Error(401), "Fine."]
    result = zadan("chat", input=b"John, one\n/nonsense\n\xff\xfe\nJohn, last")
    assert (result.status, result.out) == (1, "John: Fine.\n")
    key, command, encoding = result.err.splitlines()
    assert "OPENAI_API_KEY" in key and "/nonsense" in command and "line 3" in encoding


def test_plain_zadan_carries_on_in_the_last_room(zadan, stored):
    zadan(input="John, one")
    zadan("say", "cafe", "John, two")
    zadan("--temperature", "1", input="John, three")
    assert (len(stored("friends")), len(stored("cafe"))) == (2, 4)


def test_another_cast_gets_a_room_of_its_own(zadan, stored):
    zadan(input="John, one")
    for arguments in ([], ["--new"], []):
        zadan("--cast", "assistant", *arguments, input="Hello")
    assert {name: len(stored(name)) for name in room_names(zadan)} == {
        "friends": 2,
        "assistant": 2,
        "assistant-2": 4,
    }
    assert "John, Emily" in zadan("rooms").out


def test_new_keeps_the_cast_and_the_old_chat(zadan, server, stored):
    zadan("chat", "desk", "--system", "Rhyme.", input="saffron\n/new\nsecond")
    zadan("--new", input="third")
    assert [stored(name)[0][1] for name in ("desk", "desk-2", "desk-3")] == ["saffron", "second", "third"]
    assert all("Rhyme." in each.text and "saffron" not in each.text for each in server.requests[1:])


def test_a_room_in_memory_can_be_forked(zadan, home):
    assert "#1 User: John, hi" in zadan("--db", ":memory:", input="John, hi\n/fork\n/log").out
    assert not home.exists()


def test_an_attached_picture_goes_with_the_next_line_only(zadan):
    Image.new("RGB", (8, 8)).save("a dot.png")
    zadan("chat", "cafe", input="/attach 'a dot.png'\n/usage\n/whisper John look\nJohn, well?")
    lines = map(json.loads, zadan("log", "cafe", "--format", "jsonl").out.splitlines())
    assert [len(line.get("pictures", ())) for line in lines] == [1, 0, 0, 0]


def test_a_transcript_for_sharing_leaves_whispers_out(zadan):
    zadan("--transcript", "chat.txt", input="John, hello\n/whisper John saffron")
    zadan("--transcript", "chat.html")
    own, shared = Path("chat.txt").read_text(), Path("chat.html").read_text("utf-8")
    assert "saffron" in own and "John, hello" in shared and "saffron" not in shared
