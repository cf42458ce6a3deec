"""The chat as a person uses it, in tmux."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.cli.tmux import PROMPT
from tests.support.server import Calls, Hang, Text


def test_a_paste_waits_as_one_message(terminal, server, stored):
    text = "/undo\n" + "\n".join("" if number % 7 == 0 else f"line\t{number}" for number in range(199))
    terminal.open()
    terminal.paste(text)
    terminal.wait("198")
    assert not server.requests
    terminal.press("Enter")
    terminal.wait(f"Okay.*{PROMPT}")
    assert stored("cafe")[0][1] == text


def test_a_narrow_terminal_loses_and_doubles_nothing(terminal, server, stored):
    reply = "".join(
        f"第{number}話は*とても長いお話で、{'まだ' * (number % 20)}続く*のです🍵。" for number in range(40)
    )
    server.script = [Text(*re.findall(".{1,7}", reply), pace=0.001), "Okay."]
    terminal.open(columns=39, rows=10)
    terminal.press("John, go", "Enter")
    shown = terminal.wait(f"第39話.*{PROMPT}").partition("John, go")[2]
    assert "".join(shown.split()) == f"John:{reply.replace('*', '')}User:"

    terminal.press("John, 안녕하세요\u1112\u1161\u11ab👍🏽", *["BSpace"] * 5, "Enter")
    terminal.wait(f"Okay.*{PROMPT}")
    assert stored("cafe")[2][1] == "John, 안녕"


def test_ctrl_c_stops_the_round_and_returns_the_prompt(terminal, server, stored):
    server.script = [Hang("Let me think ", "about it "), "Okay."]
    terminal.open("--cast", "advisers")
    terminal.press("Everyone, should I go?", "Enter")
    terminal.wait("Let me think")
    terminal.press("C-c", "C-c")
    terminal.wait(rf"\[interrupted\].*{PROMPT}")
    assert [status for _, _, status in stored("cafe")] == ["complete", "interrupted"]
    assert len(server.requests) == 1
    terminal.press("C-d")
    terminal.wait("status 0")


def test_resuming_shows_the_last_lines_in_colour_and_recalls_whispers_as_whispers(terminal, zadan):
    zadan("say", "cafe", "saffron", "--whisper", "Emily")
    assert "User (whisper to Emily): saffron" in terminal.open()
    assert re.search(r"\x1b\[[\d;]*35m(\x1b\[\d+m)*Emily \(whisper\)", terminal.screen("-e"))
    terminal.press("Up")
    terminal.wait("User: /whisper Emily: saffron")
    terminal.press("C-c", "/forget 1", "Enter")
    terminal.wait(f"erased.*{PROMPT}")

    zadan("say", "cafe", "John, from elsewhere")
    terminal.press("Up", "/mu")
    terminal.wait("Rest a character")
    terminal.press("Tab", " e")
    terminal.wait(r"User: /mute e\n +Emily")
    terminal.press("Tab")
    terminal.wait("User: /mute Emily")
    terminal.press("Enter")
    terminal.wait("another window.*from elsewhere.*Emily listens")


def test_no_color_is_honoured(terminal, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    terminal.open()
    terminal.press("John, hi", "Enter")
    terminal.wait(f"Okay.*{PROMPT}")
    assert not re.search(r"\x1b\[(\d+;)*(3[0-8]|9[0-7])[;m]", terminal.screen("-e"))
    terminal.press("exit", "Enter")
    terminal.wait("status 0")


def test_only_an_answer_to_the_question_is_consent(terminal, server):
    calendar = Path("my.ics")
    calendar.write_text("BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\nEND:VCALENDAR\n")
    booking = Calls(("add_event", {"title": "Tea", "when": "tomorrow 15:00"}))
    server.script = [first := Hang("Hm, well, ", "then "), booking, booking, "Booked."]
    terminal.open("--calendar", "my.ics")
    terminal.press("Everyone, book it", "Enter")
    terminal.wait("Hm, well")
    terminal.press("always", "Enter")
    time.sleep(0.2)  # Keys that are held show nothing to wait for.
    first.release()
    terminal.wait(r'title: "Tea".*Allow it\?[^\n]*\s*\Z')
    terminal.press("C-c")
    terminal.wait(r"User: always.*Allow it\?[^\n]*\s*\Z")
    assert "Tea" not in calendar.read_text()
    terminal.press("o", "Enter")
    terminal.wait("Booked")
    assert calendar.read_text().count("SUMMARY:Tea") == 1


def test_practice_opens_with_a_question_and_a_correction_spares_what_is_being_typed(terminal, server):
    check = Hang(then='{"corrected": "I have two cats.", "kind": "form", "reason": "복수형을 써요."}')
    server.script = ["Do you have pets?", "Nice.", check]
    screen = terminal.open("--practice", "en", "--native", "ko")
    assert re.search(r"/hint 대답 예시.*Do you have pets\?", screen, re.DOTALL)
    terminal.press("I have two cat.", "Enter")
    terminal.wait(f"Nice.*{PROMPT}")
    terminal.press("They are")
    terminal.wait("User: They are")
    check.release()
    terminal.wait(r"✎ I have two cats\.  \(cat → cats\) 복수형을 써요\.\s+User: They are\s*\Z")


@pytest.mark.parametrize("is_replying", [True, False])
@pytest.mark.parametrize("ending", ["SIGTERM", "closed window"])
def test_a_chat_that_is_ended_from_outside_leaves_in_order(terminal, server, stored, ending, is_replying):
    server.script = [Hang("Let me think ", "about it ") if is_replying else "Let me think."]
    terminal.open("--transcript", "chat.txt")
    terminal.press("John, hi", "Enter")
    terminal.wait("Let me think" if is_replying else f"Let me think.*{PROMPT}")
    if ending == "SIGTERM":
        shell = terminal.tmux("display", "-p", "#{pane_pid}").strip()
        os.kill(int(subprocess.check_output(["pgrep", "-P", shell])), signal.SIGTERM)
        terminal.wait(r"status 143.* icanon .* echo ")
    else:
        terminal.tmux("kill-server")
    deadline = time.monotonic() + 30
    while not (Path("chat.txt").exists() and "Let me think" in Path("chat.txt").read_text("utf-8")):
        assert time.monotonic() < deadline
        time.sleep(0.03)
    assert stored("cafe")[-1][2] == ("interrupted" if is_replying else "complete")
