"""Time and memory of `zadan import` and `zadan export`, at two sizes.

Writes seeded chats of 10,000 and 100,000 messages in each format (about 25 words a message, drawn
from 20,000 by Zipf's law; ChatGPT's in conversations of 100), and runs the real command on each in a
new process and a new database. Time is the process's CPU time, start-up included, and memory is its
peak resident size. The yardstick, measured in the same run, is the least that any importer with a
search index must do: parse each message and insert its text into SQLite's FTS5.

    python -m benchmarks.importing [LARGEST]
"""

import itertools
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NAMES = ("Ren", "Mirel", "Tobin", "Oda")
START = 1_700_000_000


def chat(size):
    dice = random.Random(1)
    words = ["".join(dice.choices("abcdefghilmnoprstu", k=dice.randint(3, 9))) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(size):
        text = " ".join(dice.choices(words, cum_weights=weights, k=dice.randint(5, 45)))
        yield NAMES[number % len(NAMES)], text, START + 40 * number


def json_lines(size):
    for name, text, at in chat(size):
        yield (
            json.dumps({"author": name, "text": text, "at": time.strftime("%FT%TZ", time.gmtime(at))}) + "\n"
        )


def sillytavern(size):
    for name, text, at in chat(size):
        sent = time.strftime("%B %d, %Y %I:%M%p", time.gmtime(at))
        yield json.dumps({"name": name, "is_user": name == "Ren", "send_date": sent, "mes": text}) + "\n"


def chatgpt(size):
    messages = chat(size)
    for number in range(size // 100):
        mapping = {}
        for index, (_, text, at) in enumerate(itertools.islice(messages, 100)):
            author = {"role": "assistant" if index % 2 else "user"}
            message = {
                "author": author,
                "create_time": at,
                "content": {"content_type": "text", "parts": [text]},
            }
            mapping[str(index)] = {"parent": str(index - 1), "message": message}
        yield "[,"[bool(number)] + json.dumps(
            {"title": f"Chat {number}", "current_node": "99", "mapping": mapping}
        )
    yield "]"


def run(home, *words):
    """Give a command's CPU seconds and peak megabytes."""
    command = [sys.executable, "-c", "from zadan.cli import main; main()", *map(str, words)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"ZADAN_HOME": str(home)}, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"zadan {words[0]} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def yardstick(file, folder):
    started = time.process_time()
    database = sqlite3.connect(folder / f"{file.stem}.db")
    with database, file.open() as lines:
        database.execute("CREATE VIRTUAL TABLE said USING fts5(text, tokenize=porter)")
        database.executemany("INSERT INTO said VALUES (?)", ([json.loads(line)["text"]] for line in lines))
    database.close()
    return time.process_time() - started


def measure(size, folder):
    for write in (json_lines, sillytavern, chatgpt):
        file, home = folder / f"{write.__name__}.json", folder / write.__name__
        with file.open("w") as output:
            output.writelines(write(size))
        yield f"import {write.__name__}", *run(home, "import", file)
        if write is json_lines:
            yield "import it again", *run(home, "import", file)
            yield "export the room", *run(home, "export", file.stem)


def main():
    largest = int(sys.argv[1]) if sys.argv[1:] else 100_000
    print(f"{'':22}{'messages':>9}{'CPU s':>8}{'µs each':>9}{'× FTS5':>8}{'peak MB':>9}")
    for size in (largest // 10, largest):
        with tempfile.TemporaryDirectory() as name:
            rows = list(measure(size, Path(name)))
            floor = yardstick(Path(name, "json_lines.json"), Path(name))
        for job, seconds, peak in rows:
            print(
                f"{job:22}{size:9,}{seconds:8.1f}{seconds / size * 1e6:9.0f}{seconds / floor:8.1f}{peak:9.0f}"
            )


if __name__ == "__main__":
    main()
