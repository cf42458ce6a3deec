import json

import pytest

from tests.support.postgres import BOTH, location_of
from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom


class Teacher(ScriptedModel):
    """Plays the characters, the coach and the tutor. `fixes` maps a line to its fix, or to any answer."""

    def __init__(self):
        super().__init__(self._answer)
        self.fixes, self.reply, self.help = {}, "いいですね。電車で行きますか。", "Help."

    def asked(self, section):
        return [request for request in self.requests if section in request.prompt.sections]

    def _answer(self, request):
        if "help" in request.prompt.sections:
            return self.help
        if "coach" not in request.prompt.sections:
            return self.reply
        line = request.prompt.turns[-1].text
        fix = self.fixes.get(line, line)
        if not isinstance(fix, str):
            return fix
        return json.dumps({"corrected": fix, "kind": "tense", "reason": "Yesterday needs the past tense."})


@pytest.fixture
def model():
    teacher = Teacher()
    teacher.fixes["昨日、映画を見ます"] = "昨日、映画を見ました。"
    return teacher


@pytest.fixture(autouse=True)
def english_computer(monkeypatch):
    monkeypatch.setenv("LC_ALL", "en_GB.UTF-8")


@pytest.fixture(params=BOTH)
def db(request, tmp_path):
    return location_of(request.param, tmp_path / "chat.db")


@pytest.fixture
async def open_room(db, model):
    opened = []

    def open_room(name="class", cast=None, **options):
        opened.append(AsyncRoom(name, cast, **{"model": model, "db": db} | options))
        return opened[-1]

    yield open_room
    for room in opened:
        await room.close(0)


@pytest.fixture
def room(open_room):
    return open_room(practice="Japanese")


@pytest.fixture
async def database(room):
    return (await room.state()).database
