"""The coach: how often it is right, and what it costs a reply.

    python -m benchmarks.coach accuracy [MODEL] [--answers FILE]
    python -m benchmarks.coach speed [MODEL]

Accuracy: each model-labelled line in data/learner_lines.txt goes through the coach's request and checks.
A good line that is corrected is a false correction. A bad line is caught if it gets one of its listed
fixes, and misfixed if it gets any other. "Unchecked" counts the good lines that the model itself changed.
`--answers` keeps the model's raw answers, so that the checks can be measured again without it.

Speed: the same practice chat runs with the coach off and on, taking turns, on a loopback API that is
paced like a hosted one, and on an embedded model. Each line is sent either once the coach has finished
or while it is at work. The figures are medians of the time from sending a line to its reply's first text,
and of the prompt tokens that the model had not cached. The embedded model is used even if the coach
would be off for one so small, since only its timing counts here.
"""

import argparse
import asyncio
import json
import os
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from unittest.mock import patch

from tests.support.server import ModelServer, Text
from zadan import AsyncRoom, MessageFinished, TextDelta
from zadan.decisions.practice import diff, verdicts
from zadan.decisions.practice.coaching import check_request
from zadan.features.practice import corrections
from zadan.models import open_model
from zadan.values.room import Practice
from zadan.values.settings import Settings

LINES = Path(__file__).with_name("data") / "learner_lines.txt"
SMALL_MODEL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"
ROUNDS = 8
FIRST_TOKEN_SECONDS = 0.2


class Hosted(Text):
    async def send(self, request):
        await asyncio.sleep(FIRST_TOKEN_SECONDS)
        return await super().send(request)


def labelled():
    return [row.split(" | ") for row in LINES.read_text("utf-8").splitlines() if not row.startswith("#")]


async def accuracy(spec, cache):
    model = open_model(spec, Settings())
    answers = json.loads(cache.read_text("utf-8")) if cache and cache.exists() else {}
    counts = defaultdict(Counter)
    for part, language, line, *fixes in labelled():
        practice = Practice(language=language, level="A2", native="ja" if language == "en" else "en")
        if line not in answers:
            request = check_request(line, practice, fix_only=verdicts.trust_in(spec, language) != "full")
            chunks = [chunk async for chunk in model.stream(request)]
            answers[line] = "".join(chunk for chunk in chunks if isinstance(chunk, str))
            if cache:
                cache.write_text(json.dumps(answers, ensure_ascii=False), "utf-8")
        counts[language, part].update(outcomes(line, fixes, answers[line], practice, spec))
    print("language  set     false corrections  unchecked  caught  misfixed  coach")
    for (language, part), n in sorted(counts.items()):
        trust = verdicts.trust_in(spec, language)
        print(
            f"{language:9} {part:7} {n['false']:14}/{n['good']:<2} {n['unchecked']:7}/{n['good']:<2}"
            f" {n['caught']:4}/{n['bad']:<2} {n['misfixed']:6}/{n['bad']:<2}  {trust}"
        )


def outcomes(line, fixes, answer, practice, spec):
    found = verdicts.correction_of(0, line, answer, practice, verdicts.trust_in(spec, practice.language))
    yield "bad" if fixes else "good"
    if not fixes and line not in answer:
        yield "unchecked"
    if found and not fixes:
        yield "false"
    elif found:
        yield "caught" if diff.tokens(found.corrected) in map(diff.tokens, fixes) else "misfixed"


async def chat(spec, coach, pause):
    """Give each reply's seconds to its first text, and its uncached prompt tokens."""
    measured = []
    options = {"practice": "en", "native": "ja", "coach_model": coach, "temperature": 0, "max_tokens": 24}
    async with AsyncRoom("bench", model=spec, db=":memory:", settings=Settings(), **options) as room:
        for _, _, line, *_ in labelled()[6 : 7 + ROUNDS]:
            start, first = time.perf_counter(), None
            async for event in room.stream(f"John, {line}"):
                if isinstance(event, TextDelta) and not first:
                    first = time.perf_counter() - start
                elif isinstance(event, MessageFinished) and event.message.reason == "named":
                    usage = event.message.usage
            measured.append((first, usage.input - usage.cached, usage.cached))
            await (asyncio.sleep(pause) if pause else corrections(room))
        await room.close(0)
    return measured[1:]  # The first reply loads the model and reads the cast.


async def compare(label, spec, at_work):
    """`at_work` is the seconds after a round at which the model is busy with the coach's request."""
    for pause in (0, at_work):
        runs = {"off": [], spec: []}
        for coach in ("off", spec, spec, "off"):
            runs[coach] += await chat(spec, coach, pause)
        off, on = ([median(column) for column in zip(*run, strict=True)] for run in runs.values())
        print(
            f"{label:9} {'at work' if pause else 'finished':9} {off[0] * 1000:6.0f} {on[0] * 1000:6.0f}"
            f" {on[0] / off[0]:6.2f} {off[1]:9.0f} /{on[1]:4.0f} {off[2]:7.0f} /{on[2]:4.0f}"
        )


async def speed(spec):
    print("model     coach     off ms  on ms  ratio  read off / on  cached off / on")
    with patch.object(verdicts, "trust_in", return_value="grammar"):
        with (
            ModelServer([Hosted("Sounds ", "good ", "to ", "me.", pace=0.03)]) as server,
            patch.dict(os.environ, server.env),
        ):
            await compare("API", "openai:paced", 0.1)
        await compare("embedded", spec, 0.7)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("measure", choices=["accuracy", "speed"])
    parser.add_argument("model", nargs="?")
    parser.add_argument("--answers", type=Path)
    given = parser.parse_args()
    if given.measure == "accuracy":
        asyncio.run(accuracy(given.model or verdicts.RECOMMENDED, given.answers))
    else:
        asyncio.run(speed(given.model or SMALL_MODEL))
