"""Prompt tokens that a model must read again for each reply, summary requests included.

A request's new text is whatever lies beyond its longest prefix in common with an earlier request. A token is
four characters, and the cap is 4,000 tokens. In the synthetic chat three characters with cards of 100 tokens
give 300 replies of 40, the person speaks before every third, and a summary is 200. The real chats are
LoCoMo's (Maharana et al., 2024), from ZADAN_TEST_DATA: one speaker is the person and the model says the
other's lines, with recall on. The sliding window is LangChain's `trim_messages` rule on the same lines.
"""

import json
import os
import random
from itertools import groupby
from pathlib import Path

from benchmarks.bill import CAP, NAMES, REPLIES, prose
from tests.support.chatter import settle
from tests.support.scripted import ScriptedModel
from zadan import Cast, Character, Room


def shared_start(one, other):
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one.startswith(other[:middle]) else (low, middle - 1)
    return low


def reread(requests):
    known = (
        max((shared_start(text, old) for old in requests[:at]), default=0) for at, text in enumerate(requests)
    )
    return (sum(map(len, requests)) - sum(known)) / 4


def play(cast, lines, replies):
    """Give the requests of a room that hears `lines` and says `replies`, and those of a sliding window."""
    dice, replies = random.Random(2), iter(replies)
    model = ScriptedModel(lambda request: prose(dice, 200) if request.background else next(replies))
    with Room("reread", cast, model=model, db=":memory:", context=CAP) as room:
        for line in lines:
            room.say(line)
            settle(room)
        messages = room.messages()
    system, window, sliding = model.requests[0].prompt.system, [], []
    for message in messages:
        if message.reason:
            while sum(map(len, [system, *window])) > CAP * 4:
                del window[0]
            sliding.append("\n".join([system, *window]))
        window.append(f"{message.author}: {message.text}")
    return model.prompts, sliding


def synthetic():
    dice = random.Random(1)
    cast = Cast([Character(name, prose(dice, 100)) for name in NAMES], policy="all")
    lines = [prose(dice, 40) for _ in range(REPLIES // len(NAMES))]
    return [play(cast, lines, [prose(dice, 40) for _ in range(REPLIES)])]


def real(folder):
    for conversation in json.loads((folder / "data/locomo/dev.json").read_text()):
        by_author = groupby(conversation["turns"], key=lambda turn: turn["author"])
        authors, texts = zip(
            *((who, " ".join(turn["text"] for turn in turns)) for who, turns in by_author), strict=True
        )
        dice = random.Random(1)
        cast = Cast(
            [Character(name, prose(dice, 100)) for name in (authors[1], "Mirel", "Tobin")], handoffs=0
        )
        lines = [f"@{authors[1]} {text}" for text in texts[0::2]]
        yield play(cast, lines[: len(texts) // 2], texts[1::2])


def report(label, chats):
    chats = list(chats)
    replies = sum(len(sliding) for _, sliding in chats)
    for name, side in (("zadan", 0), ("sliding window", 1)):
        requests = [chat[side] for chat in chats]
        sent = sum(len(text) for chat in requests for text in chat) / 4
        figures = (sum(map(len, requests)), sent / replies, sum(map(reread, requests)) / replies)
        print(f"{label:10}{name:16}", *(f"{figure:9.0f}" for figure in figures))


if __name__ == "__main__":
    print(f"{'':26} {'requests':>9} {'sent':>9} {'re-read':>9}")
    report("synthetic", synthetic())
    if folder := os.environ.get("ZADAN_TEST_DATA"):
        report("real", real(Path(folder)))
