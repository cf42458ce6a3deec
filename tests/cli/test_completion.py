"""Tab, in real shells."""

import os
import shutil
import sys
from pathlib import Path

import pytest

SETUP = {
    "bash --norc": 'eval "$(_ZADAN_COMPLETE=bash_source zadan)"',
    "zsh -f": 'autoload -U compinit; compinit -uD; eval "$(_ZADAN_COMPLETE=zsh_source zadan)"',
    "fish --no-config": "_ZADAN_COMPLETE=fish_source zadan | source",
}


@pytest.fixture
def complete(zadan, monkeypatch, capsys):
    def complete(line):
        monkeypatch.setenv("_ZADAN_COMPLETE", "zsh_complete")
        monkeypatch.setenv("COMP_WORDS", line)
        monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
        with pytest.raises(SystemExit):
            zadan()
        return capsys.readouterr().out.splitlines()[1::3]

    return complete


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("zadan se", ["serve", "search"]),
        ("zadan --cas", ["--cast"]),
        ("zadan --cast ja", ["japanese"]),
        ("zadan say cafe hi -m local:d", ["local:default"]),
        ("zadan import --model openai:t", ["openai:test"]),
        ("zadan models oll", ["ollama"]),
        ("zadan log ", []),
    ],
)
def test_names_are_offered_and_nothing_is_created(complete, home, line, offered):
    assert complete(line) == offered
    assert not list(home.glob("*.db"))


@pytest.mark.parametrize("shell", SETUP)
def test_a_shell_completes_an_awkward_room_and_a_model(terminal, zadan, server, monkeypatch, shell):
    if not shutil.which(shell.split()[0]):
        pytest.skip("the shell is not installed")
    zadan("say", "tea; it's $HOME: 喫茶", "hi", "--model", "openai:old")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    terminal.tmux("new", "-d", "-x", "200", "-y", "20", shell)
    terminal.press(f"{SETUP[shell]}; echo ready", "Enter")
    terminal.wait("^ready")
    terminal.press("zadan say te", "Tab")
    terminal.wait("喫茶")
    terminal.press(" hi --model openai:te", "Tab")
    terminal.wait("openai:test")
    terminal.press("Enter")
    terminal.wait(r"Okay\.")
    assert server.requests[-1].body["model"] == "test"
    assert len(zadan("rooms").out.splitlines()) == 1
