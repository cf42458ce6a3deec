import json
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest

from tests.cli.tmux import Terminal
from tests.support.server import ModelServer
from zadan import cli

ZADAN = [sys.executable, "-m", "zadan"]


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A model server that every `zadan` of the test uses. Set its `script`."""
    monkeypatch.chdir(tmp_path)
    with ModelServer() as server:
        for name, value in (server.env | {"ZADAN_MODEL": "openai:test"}).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def zadan(server, monkeypatch, capsys, tmp_path):
    """Run the command in this process, which is much quicker than starting one."""
    monkeypatch.setattr("zadan.models.transport.FIRST_WAIT", 0)

    def run(*arguments, input=b""):
        (tmp_path / "input").write_bytes(input.encode() if isinstance(input, str) else input)
        with (tmp_path / "input").open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            return Result(cli.run(list(arguments)), *capsys.readouterr())

    return run


@pytest.fixture
def start(server):
    """Start the command as a process of its own, with pipes unless told otherwise."""
    started = []

    def start(*arguments, env=None, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(
            subprocess.Popen([*ZADAN, *arguments], env=os.environ | (env or {}), **pipes | options)
        )
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def stored(zadan):
    """Read a room as (author, text, status)."""

    def read(room):
        lines = map(json.loads, zadan("log", room, "--format", "jsonl").out.splitlines())
        return [(line["author"], line["text"], line["status"]) for line in lines]

    return read


@pytest.fixture
def terminal(server, monkeypatch):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    monkeypatch.delenv("NO_COLOR", raising=False)
    terminal = Terminal()
    yield terminal
    terminal.tmux("kill-server")
