"""Each fault gets one clear message, and loses nothing."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.server import Calls, Error, Hang, Text

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


def assert_one_message(result, *parts):
    assert (result.status, result.out) == (1, "")
    assert all(part in result.err.splitlines()[-1] for part in parts), result.err
    assert "Traceback" not in result.err


def test_a_wrong_key(zadan, server, stored):
    server.script = [Error(401, "Incorrect API key provided", code="invalid_api_key")]
    result = zadan("say", "cafe", "Everyone, hi")
    assert_one_message(result, "OPENAI_API_KEY")
    assert len(result.err.splitlines()) == 1
    assert stored("cafe") == [("User", "Everyone, hi", "complete")]


def test_a_stopped_server(zadan, server, stored):
    server.stop()
    assert_one_message(zadan("say", "cafe", "John, hi"), "John", "127.0.0.1")
    assert stored("cafe") == [("User", "John, hi", "complete")]


@pytest.mark.parametrize(
    ("cast", "parts"),
    [
        ('[[character]]\nname = "Ann"\npersona = oops', ["cast.toml", "line 3"]),
        ('[[character]]\nname = "Ann"\n[[character]]\nname = "ann"', ["line 4", "two members", "ann"]),
    ],
)
def test_a_bad_cast_file_makes_no_room(zadan, cast, parts):
    Path("cast.toml").write_text(cast)
    assert_one_message(zadan("say", "cafe", "hi", "--cast", "cast.toml"), *parts)
    assert not zadan("rooms").out


@pytest.mark.parametrize(
    ("arguments", "part"),
    [
        (["say", "cafe", " "], "empty"),
        (["say", "cafe", "hi", "--temperature", "nan"], "temperature"),
        (["say", "cafe", "hi", "--model", "gpt"], "provider"),
        (["say", "cafe", "hi", "--whisper", "Tobin"], "John, Emily"),
        (["say", "cafe", "hi", "--picture", "none.png"], "none.png"),
        (["say", "cafe", "hi", "--system", "x", "--cast", "korean"], "--system"),
        (["chat", "--transcript", "no/such/folder.txt"], "folder"),
        (["prompt", "nowhere", "John"], "no room"),
        (["cast", "export", "John", "john.gif"], ".png"),
    ],
)
def test_a_bad_argument(zadan, server, arguments, part):
    assert_one_message(zadan(*arguments), part)
    assert not server.requests


def test_an_unreadable_store_is_reported_and_left_alone(zadan, stored, home):
    zadan("say", "cafe", "John, hi")
    database = home / "zadan.db"
    good = database.read_bytes()
    database.write_bytes(damaged := b"not a database!!" + good[16:])
    for arguments in (["say", "cafe", "again"], ["chat"], ["rooms"]):
        assert_one_message(zadan(*arguments), str(database))
    assert zadan("doctor").status == 1
    assert database.read_bytes() == damaged
    database.write_bytes(good)
    assert len(stored("cafe")) == 2


def test_a_kill_in_mid_reply_keeps_both_lines_and_frees_the_room(zadan, start, server, stored):
    server.script = [Hang("I was just ", "saying "), "Back."]
    process = start("say", "cafe", "John, hi")
    assert server.script[0].reached.wait(30)
    while len(stored("cafe")) < 2:
        time.sleep(0.05)
    process.kill()
    process.wait()
    assert zadan("say", "cafe", "John, again") == (0, "John: Back.\n", "")  # No word of waiting.
    assert stored("cafe")[:2] == [
        ("User", "John, hi", "complete"),
        ("John", "I was just saying", "interrupted"),
    ]


def test_a_kill_during_a_change_leaves_the_call_on_record(zadan, start, server, tmp_path):
    tools = tmp_path / "fatal.py"
    tools.write_text(
        "import os\nfrom zadan.tools import tool\n\n@tool(changes=True)\ndef pay():\n    os._exit(9)\n"
    )
    server.script = [Calls(("pay", {})), "Back."]
    assert start("say", "cafe", "John, pay", "--tool", f"{tools}:pay", "--allow", "pay").wait(60) == 9
    assert zadan("say", "cafe", "John, well?")[:2] == (0, "John: Back.\n")
    assert "it may have taken effect" in str(server.requests[-1])


def test_two_processes_take_turns(start, server, stored):
    server.script = [Text("One ", "two ", "three.", pace=0.01)]
    processes = {name: start("chat", "cafe") for name in "ab"}
    for name, process in processes.items():
        process.stdin.write("".join(f"John, {name}{number}\n" for number in range(4)).encode() + b"exit\n")
        process.stdin.flush()
    assert [process.wait(60) for process in processes.values()] == [0, 0]
    lines = stored("cafe")
    assert sorted(text for _, text, _ in lines[::2]) == [f"John, {x}{n}" for x in "ab" for n in range(4)]
    assert lines[1::2] == [("John", "One two three.", "complete")] * 8


@posix_only
def test_a_full_disk(zadan, start, stored):
    import resource

    zadan("say", "cafe", "John, hi")
    process = start(
        "say", "cafe", "-", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
    )
    out, err = process.communicate(b"word " * 100_000)
    assert (process.returncode, out, len(err.splitlines())) == (1, b"", 1) and b"space" in err
    assert len(stored("cafe")) == 2
    assert zadan("say", "cafe", "John, again").status == 0


def test_a_closed_pipe_is_quiet_and_the_reply_is_stored_whole(start, stored):
    process = start("say", "cafe", "John, hi")
    process.stdout.close()
    assert process.stderr.read() == b""
    assert stored("cafe")[-1] == ("John", "Okay.", "complete")


@posix_only
def test_ctrl_c_ends_a_piped_chat_that_is_waiting_for_a_line(start):
    process = start("chat", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    process.stdin.write(b"John, hi\n/usage\n")
    process.stdin.flush()
    assert [b"Okay" in process.stdout.readline(), b"tokens" in process.stdout.readline()] == [True, True]
    process.send_signal(signal.SIGINT)
    assert (process.wait(10), process.stderr.read().strip()) == (130, b"")


@pytest.mark.parametrize("encoding", ["cp932", "cp1252"])
def test_pipes_are_utf8_whatever_the_locale(start, server, stored, encoding):
    text = "こんにちは 안녕 🍵"
    server.script = [text]
    locale = {"PYTHONIOENCODING": encoding, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with Path("out.txt").open("wb") as file:
        process = start(
            "chat", "cafe", "--transcript", "chat.txt", env=locale, stdout=file, stderr=subprocess.STDOUT
        )
        process.communicate(f"\ufeffJohn, {text}\r\nexit\r\n".encode())
    assert Path("out.txt").read_text("utf-8") == f"John: {text}\n"
    assert Path("chat.txt").read_text("utf-8").count(text) == 2
    assert text in server.requests[0].text and stored("cafe")[0][1] == f"John, {text}"


@pytest.mark.parametrize("tool", ["nope", "gone.py:roll"])
def test_a_wrong_tool_makes_no_room_and_erases_none(zadan, tool):
    zadan("say", "old", "Hello.")

    assert [zadan("say", room, "Hello.", "--tool", tool).status for room in ("old", "new")] == [1, 1]
    assert [row.split()[0] for row in zadan("rooms").out.splitlines()] == ["old"]
