import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.server import Cut, Hang, ModelServer
from zadan import InvalidInput, ModelError
from zadan.cli.skill import skill

REWORD = str(Path(__file__).parents[2] / "examples/skills/Reword")


def test_it_reads_standard_input_and_streams():
    hang = Hang("Please", then=" move.")
    with ModelServer([hang]) as server:
        command = [Path(sys.executable).with_name("zadan"), "skill", REWORD, "-m", "openai:test", "--debug"]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        options = ["--set", "TONE=a=b", "--max-tokens", "7"]
        with subprocess.Popen([*command, *options], env=os.environ | server.env, **pipes) as process:
            process.stdin.write("どいて <b>\n".encode())
            process.stdin.close()
            assert process.stdout.read(6) == b"Please"
            hang.release()
            assert process.stdout.read().splitlines() == [b" move."]
            assert json.loads(process.stderr.readline())
    assert process.returncode == 0
    system, user = server.requests[0].body["messages"]
    assert "sounds a=b." in system["content"] and user["content"] == "どいて <b>"
    assert 7 in server.requests[0].body.values()


def test_a_pipe_is_not_sent_the_start_of_an_answer_twice(monkeypatch):
    monkeypatch.setattr("zadan.models.transport.FIRST_WAIT", 0)
    with ModelServer([Cut("Please"), "Please move."]) as server:
        result = CliRunner().invoke(skill, [REWORD, "-m", "openai:test"], input="Move.", env=server.env)
    assert isinstance(result.exception, ModelError) and result.stdout == "Please\n"


def test_a_directory_is_listed_and_a_broken_skill_is_named(write):
    write("Words/Rhyme", "{{$input}} {{$metre}}", description="Makes a \x1b[2Jrhyme.")
    broken = write("Words/Broken", "Hello", completion={"max_tokens": "many"})
    (broken.parent / "openapi.yaml").write_text("paths: {}")
    result = CliRunner().invoke(skill, [str(broken.parents[1])])
    assert result.stdout.splitlines()[1:] == ["Words.Rhyme  input, metre  Makes a rhyme."]
    assert "completion.max_tokens" in result.stderr and "openapi" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ([REWORD], "--set input=VALUE"),
        ([REWORD, "--set", "tone"], "needs NAME=VALUE"),
        ([REWORD + "s"], "no skill at"),
        ([str(Path(REWORD).parent), "Nothing"], "Choose one of skills.Lighthouse, skills.Reword"),
    ],
)
def test_mistakes_get_a_remedy(arguments, problem):
    error = CliRunner().invoke(skill, arguments).exception
    assert isinstance(error, InvalidInput) and problem in str(error)
