"""Two people's installations: one of the usual size, and one far larger in every way."""

import asyncio
import itertools
import json
import os
import random
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from benchmarks.calendar import calendar
from benchmarks.lore import make_book
from benchmarks.rig import mock_model, sentence
from zadan import AsyncRoom, Character, import_file, open_database


@dataclass(frozen=True)
class Size:
    messages: int
    characters: int
    rooms: int
    words: int
    entries: int
    events: int
    history: int


SMALL = Size(messages=100, characters=2, rooms=10, words=2000, entries=50, events=100, history=100)
LARGE = Size(
    messages=100_000, characters=12, rooms=1000, words=20_000, entries=5000, events=10_000, history=10_000
)

NAMES = "John Emily Oda Mirel Tobin Ines Bram Hinata Ren Seoyun Dohyun Zoe"
FACT, JAPANESE_FACT = "My dog is called Pancake.", "うちの犬の名前はきなこです。"
LINE, QUESTION = "John, it is a fine day.", "John, what is my dog called?"

# Each is a row's label, the size that it varies, a room, and the line that is said there.
REPLIES = [
    ("reply", "messages", "english", LINE),
    ("reply with recall", "messages", "english", QUESTION),
    ("reply with recall, Japanese", "messages", "japanese", "ジョン、うちの犬の名前は何だっけ？"),
    ("reply in a group", "characters", "group", LINE),
    ("long reply", "words", "lecture", LINE),
    ("reply with a lorebook", "entries", "lore", LINE),
    ("reply with a calendar", "events", "diary", "John, what is on next week?"),
]


@contextmanager
def new_home(size):
    """Yield the environment of a home whose rooms are filled."""
    with mock_model() as environment:
        environment |= {"ZADAN_MODEL": "openai:mock", "TZ": "Asia/Tokyo"}
        environment.pop("ZADAN_DB", None)
        with entered(environment):
            asyncio.run(furnish(Path(environment["ZADAN_HOME"]), size))
        yield environment


def entered(environment):
    return patch.dict(os.environ, environment, clear=True)


async def furnish(folder, size):
    cast = [
        Character(name, sentence(random.Random(name), 50), aliases=["ジョン"] * (name == "John"))
        for name in NAMES.split()
    ]
    (folder / "diary.ics").write_bytes(calendar(size.events).encode())
    rooms = {
        "english": {},
        "japanese": {},
        "group": {"cast": cast[: size.characters]},
        # With no summaries, which the mock would make as long as the replies.
        "lecture": {"model": f"openai:{size.words}", "memory": "buffer"},
        "lore": {"cast": [Character("John", lore=make_book(size.entries)), cast[1]]},
        "diary": {"model": "openai:secretary", "calendars": [str(folder / "diary.ics")]},
    }
    rooms |= {f"spare {number}": {} for number in range(size.rooms - len(rooms))}
    async with open_database() as database:
        for name, options in rooms.items():
            async with AsyncRoom(name, db=database, **{"cast": cast[:2]} | options) as room:
                await room.append("User", "Hello.")
        for name, lines in (("english", english_lines()), ("japanese", japanese_lines())):
            authors = itertools.cycle(("User", "John", "Emily"))
            rows = ({"author": next(authors), "text": next(lines)} for _ in range(size.messages))
            (folder / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
            await import_file(database, folder / "log.jsonl", room=name)


def english_lines():
    dice = random.Random(1)
    return talk(FACT, f"the a it is my what day fine {sentence(dice, 4000)[:-1]}".split(), " ", ".")


def japanese_lines():
    dice = random.Random(2)
    kanji = "日本語学校先生電車映画音楽料理天気仕事旅行友達家族時間場所海山川空花火水木金土"
    endings = ("は", "を", "に", "の", "が", "です", "ました", "だよね")
    nouns = ["".join(dice.choices(kanji, k=2)) + dice.choice(endings) for _ in range(4000)]
    return talk(JAPANESE_FACT, ["うちの", "何が", *nouns], "", "。")


def talk(fact, words, space, stop):
    """Give lines whose words follow Zipf's law, with one fact early among them."""
    dice = random.Random(3)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in itertools.count():
        drawn = dice.choices(words, cum_weights=weights, k=dice.randint(5, 25))
        yield fact if number == 30 else space.join(drawn) + stop
