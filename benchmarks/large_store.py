"""What a reply costs with a million messages stored, against one in an empty database.

One room is given the million, with four indexed words each, by SQL. Rounds are then played in turn in an
empty database, in a new room beside the long one, and in the long one itself. The model answers at once, so
the time is zadan's and the database's. Every fourth line asks about the past. A hundred rounds warm up, which
fills each window, and the mean of the rest is taken. A cold round also opens its room, and is a median.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from contextlib import AsyncExitStack

from benchmarks.rig import sentence
from tests.support.postgres import Postgres
from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom, Character, open_database

WARM_UP, ROUNDS, COLD_ROUNDS = 100, 300, 30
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


def lines(count):
    dice = random.Random(1)
    for number in range(count):
        question = f"what did I tell you about y{dice.randrange(9973)} and x{dice.randrange(331)}?"
        yield f"Oda, {sentence(dice, 12) if number % 4 else question}"


async def measure(empty_location, large_location, count):
    async with AsyncExitStack() as opened:
        empty = await opened.enter_async_context(open_database(empty_location))
        large = await opened.enter_async_context(open_database(large_location))
        async with open_room("long", large) as room:
            await room.append("User", "Hello.", at="2025-01-01")
        await large.write(fill, count)
        places = {"empty": ("new", empty), "beside them": ("new", large), "among them": ("long", large)}
        rooms = {key: await opened.enter_async_context(open_room(*place)) for key, place in places.items()}
        warm, cold = ({key: [] for key in places} for _ in range(2))
        for line in lines(WARM_UP + ROUNDS):
            for key, room in rooms.items():
                warm[key].append(await timed_round(room, line))
        assert "y4321" in str(await rooms["among them"].prompt("Oda", "Oda, what did I say with z4321?"))
        for line in lines(COLD_ROUNDS):
            for key, place in places.items():
                cold[key].append(await timed_round(room := open_room(*place), line))
                await room.close()
    return {key: (statistics.mean(warm[key][WARM_UP:]), statistics.median(cold[key])) for key in places}


def report(kind, costs):
    for key, (warm, cold) in costs.items():
        ratios = [cost / base for cost, base in zip((warm, cold), costs["empty"], strict=True)]
        print(f"{kind:12}{key:13}{warm * 1000:9.2f}{ratios[0]:7.2f}{cold * 1000:10.2f}{ratios[1]:7.2f}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--messages", type=int, default=1_000_000)
    count = parser.parse_args().messages
    print(f"{f'{count:,} messages':25}{'warm, ms':>9}{'ratio':>7}{'cold, ms':>10}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        report("SQLite", asyncio.run(measure(f"{folder}/empty.db", f"{folder}/large.db", count)))
    with Postgres(fsync="on", shared_buffers="128MB") as postgres:
        report("PostgreSQL", asyncio.run(measure(postgres.new_database(), postgres.new_database(), count)))


if __name__ == "__main__":
    main()
