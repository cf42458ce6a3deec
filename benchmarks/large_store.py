"""What a reply costs with a million messages stored, against one in an empty database.

One room is given the million, with four indexed words each, by SQL. Rounds are then played in turn in an
empty database, in a new room beside the long one, and in the long one itself. The model answers at once, so
the time is zadan's and the database's. A hundred rounds warm up, which fills each window. "Plain" is then
the mean of 300 more, with their summaries. "Cold" also opens the room, and is a median. "Asking" is the mean
for questions about the past, where only the long room has anything to recall.
"""

import argparse
import asyncio
import random
import tempfile
import time
from contextlib import AsyncExitStack
from itertools import product
from statistics import mean, median

from benchmarks.rig import sentence
from tests.support.postgres import Postgres
from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom, Character, open_database

WARM_UP, PLAIN, COLD, ASKING = 100, 300, 30, 60
WORDS = [f"'{letter}' || (id % {count})" for letter, count in zip("wxyz", (7, 331, 9973, 99991), strict=True)]


def fill(sql, count):
    """Grow the first room's only message into a branch of `count`."""
    text = " || ' ' || ".join(WORDS)
    sql.execute(
        f"WITH RECURSIVE numbers (id) AS (SELECT 2 UNION ALL SELECT id + 1 FROM numbers WHERE id < {count})"
        " INSERT INTO messages"
        " (room, id, parent, position, author_id, author, audience, at, status, backlog, text, detail)"
        f" SELECT room, id, id - 1, id, author_id, author, audience, at + id * 30, status, 1, {text}, detail"
        " FROM numbers, (SELECT room, author_id, author, audience, at, status, detail FROM messages) AS first"
    )
    for word in WORDS:
        sql.execute(f"INSERT INTO terms SELECT room, {word}, id, audience FROM messages ORDER BY 2, 3")
    sql.execute(f"UPDATE rooms SET head = {count}, position = {count}, last_id = {count}, indexed = {count}")


def open_room(name, database):
    dice = random.Random(0)
    model = ScriptedModel(lambda request: sentence(dice))
    return AsyncRoom(name, [Character("Oda"), Character("Mirel")], model=model, db=database, context=4000)


async def timed_round(room, line):
    began = time.perf_counter()
    assert await room.say(line)
    await (await room.rounds()).summaries.settle(60)
    return time.perf_counter() - began


def plain_line(dice):
    return f"Oda, {sentence(dice, 12)}"


def question(dice):
    return f"Oda, what did I tell you about y{dice.randrange(9973)} and x{dice.randrange(331)}?"


async def measure(empty_location, large_location, count):
    dice = random.Random(1)
    async with AsyncExitStack() as opened:
        empty = await opened.enter_async_context(open_database(empty_location))
        large = await opened.enter_async_context(open_database(large_location))
        async with open_room("long", large) as room:
            await room.append("User", "Hello.", at="2025-01-01")
        await large.write(fill, count)
        if "://" in large_location:  # As an import or a copy does, and the server itself within a minute.
            await large.write(lambda sql: sql.execute("ANALYZE"))
        places = {"empty": ("new", empty), "beside them": ("new", large), "among them": ("long", large)}
        rooms = {key: await opened.enter_async_context(open_room(*place)) for key, place in places.items()}
        plain, cold, asking = ({key: [] for key in places} for _ in range(3))
        for _, key in product(range(WARM_UP + PLAIN), places):
            plain[key].append(await timed_round(rooms[key], plain_line(dice)))
        for _, key in product(range(COLD), places):
            cold[key].append(await timed_round(room := open_room(*places[key]), plain_line(dice)))
            await room.close()
        for _, key in product(range(ASKING), places):
            asking[key].append(await timed_round(rooms[key], question(dice)))
        assert "y4321" in str(await rooms["among them"].prompt("Oda", "Oda, what did I say with z4321?"))
    return {key: (mean(plain[key][WARM_UP:]), median(cold[key]), mean(asking[key])) for key in places}


def report(kind, costs):
    for key, own in costs.items():
        cells = (
            f"{cost * 1000:12.2f}{cost / base:7.2f}" for cost, base in zip(own, costs["empty"], strict=True)
        )
        print(f"{kind:12}{key:13}{''.join(cells)}", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--messages", type=int, default=1_000_000)
    count = parser.parse_args().messages
    headings = "".join(f"{f'{name}, ms':>12}{'ratio':>7}" for name in ("plain", "cold", "asking"))
    print(f"{f'{count:,} messages':25}{headings}")
    with tempfile.TemporaryDirectory() as folder:
        report("SQLite", asyncio.run(measure(f"{folder}/empty.db", f"{folder}/large.db", count)))
    with Postgres(fsync="on", shared_buffers="128MB") as postgres:
        report("PostgreSQL", asyncio.run(measure(postgres.new_database(), postgres.new_database(), count)))


if __name__ == "__main__":
    main()
