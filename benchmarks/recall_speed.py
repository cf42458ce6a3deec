"""The time to build a prompt in a very long room, beside SQLite's FTS5 on the same words.

The first LoCoMo conversation is appended after a tenth as many lines as then bury it, all drawn from the
other four, because a room's very first lines are the easiest to find. Its questions are put to
`room.prompt` with 4,096 tokens. zadan's time is for the whole prompt. FTS5's is for one query: the
question's words joined by OR, the best 50 by `bm25()`. "Found" is the share of the evidence that reaches
the prompt, or FTS5's 50. Memory is the most that Python allocates for one prompt. Pass other numbers of
lines to try those.
"""

import random
import re
import sqlite3
import sys
import tempfile
import time
import tracemalloc
from contextlib import closing
from pathlib import Path
from statistics import mean, median, quantiles

from benchmarks.recall import append_turns, conversations, open_room, scored_questions


def timed(questions, find):
    """Give the milliseconds that each question took, and the share of the evidence found."""
    times, shares = [], []
    for question, evidence in questions:
        start = time.perf_counter()
        found = find(question)
        times.append((time.perf_counter() - start) * 1000)
        shares.append(mean(text in found for text in evidence))
    return times, mean(shares)


def with_zadan(folder, speakers, turns, questions):
    with open_room(speakers, 4096, db=folder / "zadan.db") as room:
        append_turns(room, turns)
        times, found = timed(questions, lambda question: str(room.prompt(speakers[0], question)))
        tracemalloc.start()
        for question, _ in questions[:20]:
            room.prompt(speakers[0], question)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return times, found, peak


def with_fts5(folder, turns, questions):
    def find(question):
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        best = "SELECT text FROM lines WHERE lines MATCH ? ORDER BY bm25(lines) LIMIT 50"
        return [text for (text,) in database.execute(best, (query,))]

    with closing(sqlite3.connect(folder / "fts5.db")) as database:
        database.execute("CREATE VIRTUAL TABLE lines USING fts5(text)")
        database.executemany("INSERT INTO lines VALUES (?)", [(turn["text"],) for turn in turns])
        database.commit()
        return timed(questions, find)


def filler(pool, count, day):
    return [turn | {"at": day} for turn in random.Random(count).choices(pool, k=count)]


def main():
    old, *others = conversations()
    questions = scored_questions(old)
    pool = [turn for conversation in others for turn in conversation["turns"]]
    print("newer lines  median ms  p95 ms  found  peak KB  FTS5 median ms  FTS5 found  ratio")
    for size in map(int, sys.argv[1:] or (1000, 100_000)):
        turns = filler(pool, size // 10, "2021-06-01") + old["turns"] + filler(pool, size, "2024-06-01")
        with tempfile.TemporaryDirectory() as folder:
            times, found, peak = with_zadan(Path(folder), old["speakers"], turns, questions)
            peer_times, peer_found = with_fts5(Path(folder), turns, questions)
        ours, theirs = median(times), median(peer_times)
        print(
            f"{size:11,}{ours:11.1f}{quantiles(times, n=20)[-1]:8.1f}{found:7.2f}{peak / 1000:9.0f}"
            f"{theirs:16.1f}{peer_found:12.2f}{ours / theirs:7.2f}"
        )


if __name__ == "__main__":
    main()
