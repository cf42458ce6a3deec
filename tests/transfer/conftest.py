import itertools
import json

import pytest

from tests.support.postgres import BOTH, location_of
from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom, open_database
from zadan.features.transfer import import_file


class Install:
    """One person's database, and a folder for the files that they bring."""

    def __init__(self, database, folder):
        self.database, self.folder = database, folder
        self._numbers = itertools.count()

    def room(self, name="chat", cast=None, script=("Okay.",), **options):
        return AsyncRoom(name, cast, db=self.database, model=ScriptedModel(script), **options)

    def new_name(self):
        return f"room {next(self._numbers)}"

    async def bring(self, content, file="chat.jsonl", **options):
        """Import bytes, a text, or a list of lines, each a text or a JSON value."""
        if isinstance(content, list):
            content = "".join(
                (line if isinstance(line, str) else json.dumps(line)) + "\n" for line in content
            )
        (self.folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return await import_file(self.database, self.folder / file, **{"timezone": "UTC"} | options)

    async def messages(self, name="chat"):
        async with self.room(name, create=False) as room:
            return await room.messages()

    async def said(self, name="chat"):
        return [f"{message.author}: {message.text}" for message in await self.messages(name)]

    async def prompt(self, character, name="chat", text="Well?"):
        async with self.room(name, create=False) as room:
            return str(await room.prompt(character, text))


@pytest.fixture(params=BOTH)
async def here(request, tmp_path):
    async with open_database(location_of(request.param, ":memory:")) as database:
        yield Install(database, tmp_path)


@pytest.fixture
async def elsewhere(tmp_path):
    async with open_database(":memory:") as database:
        yield Install(database, tmp_path)
