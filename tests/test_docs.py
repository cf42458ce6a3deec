"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
from PIL import Image

import zadan
from tests.support.server import ModelServer

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def server(monkeypatch):
    with ModelServer(["Lovely to see you."]) as server:
        for name, value in (server.env | {"ZADAN_MODEL": "openai:test"}).items():
            monkeypatch.setenv(name, value)
        yield server


def examples_in(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    return examples


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run_twice(page, server, capsys):
    for example in examples_in(page) * 2:
        exec(example, {})
        assert "Lovely to see you." in capsys.readouterr().out


@pytest.mark.parametrize("page", ["cards", "import-export", "skills", "speakers", "tools"])
def test_the_examples_of_a_task_run(page, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    Path("old.jsonl").write_text('{"author": "Mirel", "text": "Hello."}')

    for example in examples_in(f"docs/{page}.md"):
        exec(example, {})


def test_a_picture_is_read_from_its_path(server, tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "sketch.png")

    with zadan.Room("studio") as room:
        room.say("Look.", pictures=[zadan.read_picture(str(tmp_path / "sketch.png"))])
        assert [each.name for line in room.messages() for each in line.pictures] == ["sketch.png"]


@pytest.mark.parametrize(("name", "replies"), [("cafe.py", 2), ("panel.py", 3), ("own_schedule.py", 1)])
def test_the_example_programs_run(name, replies, server, capsys):
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")

    assert capsys.readouterr().out.count("Lovely to see you.") >= replies


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_that_exist(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)

    assert [target for target in targets if not (page.parent / target).exists()] == []
