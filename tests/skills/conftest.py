import json

import pytest

from tests.support.scripted import ScriptedModel
from zadan.features.skills import run_skill_async


@pytest.fixture
def write(tmp_path):
    """Write a skill's folder. Keywords make its config.json."""

    def write(name, template, **config):
        folder = tmp_path / "skills" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "skprompt.txt").write_text(template, encoding="utf-8")
        if config:
            (folder / "config.json").write_text(json.dumps({"schema": 1, **config}))
        return folder

    return write


@pytest.fixture
def sent():
    """Run a skill, and give the last request that the model got."""

    async def sent(path, values="", **options):
        model = ScriptedModel()
        await run_skill_async(path, values, model=model, **options)
        return model.requests[-1]

    return sent
