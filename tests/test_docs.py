"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

from tests.support.server import ModelServer

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def server(monkeypatch):
    with ModelServer(["Lovely to see you."]) as server:
        for name, value in (server.env | {"ZADAN_MODEL": "openai:test"}).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run_twice(page, server, capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples

    for example in examples * 2:
        exec(example, {})
        assert "Lovely to see you." in capsys.readouterr().out


@pytest.mark.parametrize("name", ["cafe.py", "panel.py"])
def test_the_example_programs_run(name, server, capsys):
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")

    assert capsys.readouterr().out.count("Lovely to see you.") >= 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_that_exist(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)

    assert [target for target in targets if not (page.parent / target).exists()] == []
