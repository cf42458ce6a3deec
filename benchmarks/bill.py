"""The bill for 300 replies, against a sliding window, under OpenAI's and Anthropic's caching rules.

Three characters with cards of 100 tokens talk in lines of 40, the person speaks before every third reply,
and the prompt is capped at 4,000 tokens. A `Room` with default settings talks to a loopback server that
keeps a cache by each maker's published rules and charges for every request, summaries included:

- A prefix is written at each marker. OpenAI also writes at the last user message, unless told not to.
- It is looked for at those points and up to 20 before them, and needs 1,024 tokens.
- Against the input price, a write costs 1.25, a read 0.1 and output 5. Nothing expires.

A token is four characters. The sliding window has the same system text and lines, and is billed in
whichever way is cheapest for it: by the maker's default, with caching off, or with markers.
"""

import os
import random
from collections import Counter

from tests.support.server import ModelServer, Raw, Text, event
from zadan import Character, Room

REPLIES, CAP, SHORTEST, LOOKBACK = 300, 4000, 1024, 20
PRICES = {"plain": 1, "written": 1.25, "read": 0.1, "output": 5}
MODELS = {"openai": "gpt-6-luna", "anthropic": "claude-sonnet-5-5"}
NAMES = ("Mirel", "Tobin", "Oda")
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


def prose(dice, tokens):
    words = ("".join(dice.choices(SYLLABLES, k=dice.randint(1, 3))) for _ in range(tokens * 2))
    return " ".join(words)[: tokens * 4 - 1].strip() + "."


class Ledger:
    """A provider's cache and till. A prompt is a list of blocks, each `(role, text, marked)`."""

    def __init__(self):
        self.tokens, self.requests, self._cache = Counter(), 0, set()

    def charge(self, blocks, output, *, implicit):
        prefixes, key, size = [], None, 0
        for role, text, _ in blocks:
            key, size = hash((key, role, text)), size + len(text) / 4
            prefixes.append((key, size))
        points = [at for at, (_, _, marked) in enumerate(blocks) if marked] + [len(blocks) - 1] * implicit
        assert len(points) <= 4
        looked_at = (prefix for at in points for prefix in prefixes[max(0, at - LOOKBACK) : at + 1])
        opening = prefixes[:1] * implicit
        read = max((size for key, size in (*looked_at, *opening) if key in self._cache), default=0)
        kept = [prefixes[at] for at in points if prefixes[at][1] >= SHORTEST]
        cached = max([read, *(size for _, size in kept)])
        self._cache.update(key for key, _ in kept)
        self.tokens.update(read=read, written=cached - read, plain=size - cached, output=len(output) / 4)
        self.requests += 1

    @property
    def bill(self):
        return sum(PRICES[kind] * count for kind, count in self.tokens.items())


def blocks_of(body):
    system = [{"role": "system", "content": body["system"]}] if "system" in body else []
    blocks = []
    for message in system + body["messages"]:
        content = message["content"]
        for part in [{"text": content}] if isinstance(content, str) else content:
            marked = "cache_control" in part or "prompt_cache_breakpoint" in part
            blocks.append((message["role"], part["text"], marked))
    return blocks


def answer(provider, text):
    if provider == "openai":
        return Text(text)
    delta = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}
    return Raw(event(delta), event({"type": "message_stop"}))


def talk(provider):
    """Give the room's ledger, its system text and its lines."""
    dice, ledger, systems = random.Random(1), Ledger(), []

    def serve(body):
        blocks = blocks_of(body)
        systems.append(blocks[0][1])
        is_reply = blocks[0][1].startswith(systems[0]) and "summar" not in blocks[-1][1].lower()
        text = prose(dice, 40 if is_reply else 200)
        explicit = body.get("prompt_cache_options", {}).get("mode") == "explicit"
        ledger.charge(blocks, text, implicit=provider == "openai" and not explicit)
        return answer(provider, text)

    cast = [Character(name, prose(dice, 100)) for name in NAMES]
    lines = [f"Everyone, {prose(dice, 38)}" for _ in range(REPLIES // len(cast))]
    with ModelServer(serve) as server:
        os.environ.update(
            {name.replace("OPENAI", provider.upper()): value for name, value in server.env.items()}
        )
        with Room("bill", cast, model=f"{provider}:{MODELS[provider]}", db=":memory:", context=CAP) as room:
            replies = sum(len(room.say(line)) for line in lines)
            assert replies == REPLIES
            return ledger, systems[0], room.messages()


def sliding(system, messages, *, implicit=False, marked=False):
    ledger, window = Ledger(), []
    for message in messages:
        if message.author in NAMES:
            while sum(map(len, [system, *window])) > CAP * 4:
                del window[0]
            lines = [("user", line, marked and line is window[-1]) for line in window]
            ledger.charge([("system", system, marked), *lines], message.text, implicit=implicit)
        window.append(f"{message.author}: {message.text}")
    return ledger


def main():
    print(
        f"{'mean tokens for a reply':28}{'requests':>9}",
        *(f"{kind:>8}" for kind in (*PRICES, "bill", "ratio")),
    )
    for provider in MODELS:
        ours, system, messages = talk(provider)
        ways = [{}, {"marked": True}] + [{"implicit": True}] * (provider == "openai")
        theirs = min((sliding(system, messages, **way) for way in ways), key=lambda ledger: ledger.bill)
        for label, ledger in ((f"{provider}, sliding window", theirs), (f"{provider}, zadan", ours)):
            counts = (f"{count / REPLIES:8.0f}" for count in (*map(ledger.tokens.get, PRICES), ledger.bill))
            print(f"{label:28}{ledger.requests:9}", *counts, f"{ledger.bill / theirs.bill:8.2f}")


if __name__ == "__main__":
    main()
