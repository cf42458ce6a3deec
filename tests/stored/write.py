"""Writes this version's database, which every later version must open: `python -m tests.stored.write`.

Run it once for each release that changes what is stored. A released version's file is never written again.
"""

import asyncio
import os
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import zadan
from tests.support.scripted import ScriptedModel
from tests.web.serving import png
from zadan import AsyncRoom, Character, Picture
from zadan.features import people, practice, sharing
from zadan.values.model import Finish
from zadan.values.prompt import ToolCall

FOLDER = Path(__file__).parent
CAST = [
    Character("Mirel", "A calm harbour pilot.", secret="She fears fog.", tools=["calculator"]),
    Character("Tobin", "Mirel's rash brother.", aliases=["トビン"]),
]


async def write_quay(database):
    call = ToolCall(id="1", name="calculator", arguments='{"expression": "1234 * 2"}')
    script = [
        "Hello.",
        "First try.",
        "Second try.",
        "It is safe with me.",
        [Finish(calls=(call,))],
        "Plenty.",
    ]
    options = {"model": ScriptedModel(script), "timezone": "Asia/Tokyo", "temperature": 0.3}
    async with AsyncRoom("quay", CAST, db=database, **options) as room:
        await room.say("Tobin, my dog is called きなこ.")
        await room.say("Tobin, look!", pictures=[Picture("sea.png", "image/png", png())])
        await room.retry()
        await room.whisper("Mirel", "The crates hold saffron.")
        await room.say("Mirel, how many crates?")
        await zadan.remember(room, "Tea is at four.")
        await zadan.correct_summary(room, "They met on the quay.", "Tobin")


async def write_lesson(database):
    options = {"practice": "ko", "level": "A2", "native": "en", "coach_model": "off"}
    async with AsyncRoom(
        "수업", "korean", db=database, model=ScriptedModel(["기차가 와요."]), **options
    ) as room:
        await room.say("서윤아, 뭐 해?")
        card = await practice.save_word(room, "기차", "train")
    await practice.grade(database, card.id, "good")


async def write_party(database):
    await people.join(database, await people.invite(database, "Aiko"))
    async with AsyncRoom("party", "friends", db=database, model=ScriptedModel()) as room:
        await sharing.add_guest(room, "Aiko")
        await room.say("John, meet Aiko.")


async def write_rooms(file):
    async with zadan.open_database(file) as database:
        for write in (write_quay, write_lesson, write_party):
            await write(database)


def main():
    target = FOLDER / f"{version('zadan')}.db"
    with tempfile.TemporaryDirectory() as home:
        os.environ["ZADAN_HOME"] = home  # Keeps the writer's own settings out.
        asyncio.run(write_rooms(draft := Path(home, "draft.db")))
        target.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute("VACUUM INTO ?", [str(target)])


if __name__ == "__main__":
    main()
