"""The interfaces that programs use.

Each yields rows: a label, the size that matters to it (None for the whole store), and what to time.
"""

import asyncio
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import httpx2

import zadan
from benchmarks.interfaces.homes import FACT, JAPANESE_FACT, LINE, QUESTION, REPLIES, entered
from benchmarks.many_rooms import TOKEN, zadan_serve
from benchmarks.rig import LAST_WORD, history


def finding(expected, action, *arguments, **options):
    """Make a run that fails unless its result holds the expected text."""

    def run():
        result = str(action(*arguments, **options))
        assert expected in result, f"No {expected!r} in: {result[-500:]}"

    return run


def library(environment, size):
    def say(room, line):
        return room.say(line)[0].text

    def reopen():
        with zadan.Room("english") as room:
            return room.run(zadan.recent, 10)

    async def with_database(function, *arguments):
        async with zadan.open_database() as database:
            return await function(database, *arguments)

    def ask(function, *arguments):
        return asyncio.run(with_database(function, *arguments))

    with entered(environment):
        for label, varied, name, line in REPLIES:
            with zadan.Room(name) as room:
                yield label, varied, finding(LAST_WORD, say, room, line)
        yield "open a room", "messages", finding(LAST_WORD, reopen)
        yield "list rooms", "rooms", finding("english", ask, zadan.list_rooms)
        yield "search", None, finding(FACT, ask, zadan.search, "Pancake")
        yield "search, common words", None, finding("english", ask, zadan.search, "fine day")
        yield "search, Japanese", None, finding(JAPANESE_FACT, ask, zadan.search, "きなこ")
        yield "search, part of a word", None, finding(FACT, ask, zadan.search, "Panca")
        with zadan.Room("english") as room:
            yield "prompt", "messages", finding(FACT, room.prompt, "John", QUESTION)
            yield "append and undo", "messages", lambda: (room.append("User", LINE), room.undo())
            yield "append and forget", None, lambda: room.forget(room.append("User", LINE).id)
            yield "whole history", "messages", finding(FACT, lambda: [each.text for each in room.messages()])
            yield "export", "messages", finding(FACT, room.run, zadan.export, "zadan")


def command(environment, size):
    def run(*arguments):
        return subprocess.check_output(
            [sys.executable, "-m", "zadan", *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    for label, varied, room, line in REPLIES:
        yield label, varied, finding(LAST_WORD, run, "say", room, line)
    yield "list rooms", "rooms", finding("english", run, "rooms")
    yield "search", None, finding(FACT, run, "search", "Pancake")
    yield "prompt", "messages", finding(FACT, run, "prompt", "english", "John", QUESTION)
    yield "log", "messages", finding(FACT, run, "log", "english")
    yield "export", "messages", finding(FACT, run, "export", "english", "-")


@contextmanager
def client_of(environment):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with (
        zadan_serve(environment) as (address, _),
        httpx2.Client(base_url=str(address), headers=headers, timeout=120, trust_env=False) as client,
    ):
        yield client


def fetch(client, path, body=None):
    return client.request("POST" if body else "GET", path, json=body).raise_for_status().text


def http(environment, size):
    with client_of(environment) as client:
        ask, room = partial(fetch, client), "/api/rooms/english"
        for label, varied, name, line in REPLIES:
            path = f"/api/rooms/{name}/messages?wait=true"
            yield label, varied, finding(LAST_WORD, ask, path, {"text": line})
        yield "last 50 messages", "messages", finding(LAST_WORD, ask, f"{room}/messages?display=true")
        yield "first 50 messages", "messages", finding(FACT, ask, f"{room}/messages?before=50")
        yield "list rooms", "rooms", finding("diary", ask, "/api/rooms?limit=1000")
        yield "search", None, finding(FACT, ask, "/api/search?q=Pancake")
        yield "prompt", "messages", finding("Emily", ask, f"{room}/characters/John/mind")
        yield "export", "messages", finding(FACT, ask, f"{room}/export?format=zadan")


def v1(environment, size):
    def chat(model, *texts):
        turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
        body = {"model": model, "messages": turns, "stream": True}
        return finding(LAST_WORD, fetch, client, "/v1/chat/completions", body)

    with client_of(environment) as client:
        for label, varied, room, line in REPLIES:
            yield label, varied, chat(f"room/{room}", line)
        yield "reply to a whole history", "history", chat("friends", *history(size.history), LINE)
        yield "list models", "rooms", finding("room/diary", fetch, client, "/v1/models")
