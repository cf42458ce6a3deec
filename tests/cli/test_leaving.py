"""Commands that end early or only look must leave things in order."""

import signal
import sys
from pathlib import Path

import pytest

from tests.support.server import Hang
from zadan import InvalidInput, Room


@pytest.mark.parametrize("command", [["say", "cafe", "hi", "--whisper"], ["prompt", "cafe"]])
def test_an_unknown_name_creates_and_changes_nothing(zadan, command):
    result = zadan(*command, "Nobody", "--cast", "friends")
    assert result.status == 1 and "Choose from John, Emily" in result.err
    assert zadan("rooms").out == ""

    zadan("say", "cafe", "hi")
    assert zadan(*command, "Nobody", "--cast", "advisers").status == 1
    assert "John, Emily" in zadan("rooms").out


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("log cafe", 1),
        ("export cafe out.md", 1),
        ("prompt cafe John", 1),
        ("rm cafe", 1),
        ("cast export John john.png --room cafe", 1),
        ("speak cafe out.wav", 1),
        ("rooms", 0),
        ("search tea", 0),
        ("words list", 0),
        ("words export", 0),
    ],
)
def test_looking_creates_no_database(zadan, command, status):
    result = zadan(*command.split(), "--db", "new/typo.db")
    assert result.status == status and f"no database at {Path('new/typo.db').absolute()}" in result.err
    assert not Path("new").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("command", ["say cafe John,hi", "chat cafe --transcript chat.txt"])
def test_a_signal_keeps_the_reply_so_far(start, server, stored, command, name):
    server.script = [Hang("Let me think ", "about it ")]
    process = start(*command.split())
    process.stdin.write(b"John,hi\n")
    process.stdin.flush()
    assert process.stdout.read(12) == b"John: Let me"
    process.send_signal(signal.Signals[name])
    assert process.wait(30) == 128 + signal.Signals[name]
    assert process.stdout.read().endswith(b"[interrupted]\n") and process.stderr.read() == b""
    author, text, status = stored("cafe")[-1]
    assert (author, status) == ("John", "interrupted") and text.startswith("Let me think")
    assert command.startswith("say") or "Let me think" in Path("chat.txt").read_text("utf-8")


@pytest.mark.parametrize(
    "call",
    [
        lambda room: room.say(None),
        lambda room: room.say(["hi"]),
        lambda room: room.say("hi", pictures=["cat.png"]),
        lambda room: list(room.stream(b"hi")),
        lambda room: room.whisper(None, "This must not be said aloud."),
        lambda room: room.append(None, "hi"),
        lambda room: room.append("John", 5),
        lambda room: room.append("John", "hi", audience=5),
        lambda room: room.edit(1, None),
        lambda room: room.prompt("John", 5),
        lambda room: Room(None),
        lambda room: Room("other", 5),
        lambda room: Room("other", model=5),
        lambda room: Room("other", db=5),
        lambda room: Room("other", temperature="hot"),
        lambda room: Room("other", tools="calculator"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(server, call):
    with Room("cafe") as room:
        with pytest.raises(InvalidInput, match=r"^\w+ can't be .*\. Give "):
            call(room)
        assert room.messages() == [] and not server.requests
