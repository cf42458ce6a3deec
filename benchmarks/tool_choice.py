"""How often a model without native tool calls picks the right tool, and how often one that it doesn't need.

    python -m benchmarks.tool_choice [MODEL [LINES]]

Each model-labelled line of data/tool_choice.txt is said in a new room that has a calendar and the calculator.
A question is right if a call to the right tool gave the right value, or was about exactly the right period,
and nothing else was written to the calendar. A call on a line that needs none is needless. Only the choices
go to the model: the spoken replies are not scored, so they are skipped.
"""

import asyncio
import sys
import tempfile
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

from tzlocal import get_localzone

from zadan import AsyncRoom, Character
from zadan.decisions.dates import Unclear, resolve
from zadan.models import open_model
from zadan.values.model import Finish
from zadan.values.settings import Settings

LINES = Path(__file__).parent / "data" / "tool_choice.txt"
CAST = [
    Character("Mirel", "A calm librarian of 31 who likes tea.", tools=["calculator"]),
    Character("Tobin", "Her rash younger brother, a cook.", tools=["calculator"]),
]
EMPTY_CALENDAR = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//zadan//EN\r\nEND:VCALENDAR\r\n"


class OnlyChoosing:
    def __init__(self, model):
        self._model = model
        self.usages = []

    def __getattr__(self, name):
        return getattr(self._model, name)

    async def stream(self, request):
        if request.schema is None:
            yield "Okay."
            yield Finish()
            return
        async for chunk in self._model.stream(request):
            if isinstance(chunk, Finish):
                self.usages.append(chunk.usage)
            yield chunk


def is_right(use, tool, answer):
    if use.name != tool or use.failed:
        return False
    if tool == "calculator":
        return use.result.split()[-1].replace(",", "") == answer
    now = datetime.now(get_localzone())
    try:
        got, wanted = (
            resolve(each, now, future=tool == "add_event") for each in (use.arguments["when"], answer)
        )
    except Unclear:
        return False
    return got.start == wanted.start and (tool == "add_event" or got.end == wanted.end)


async def calls_for(text, model):
    with tempfile.TemporaryDirectory() as folder:
        calendar = Path(folder, "empty.ics")
        calendar.write_text(EMPTY_CALENDAR)
        options = {"model": model, "db": ":memory:", "calendars": [calendar], "allow": ["add_event"]}
        async with AsyncRoom("benchmark", CAST, **options) as room:
            return [use for reply in await room.say(text) for use in reply.tools]


async def main(spec="local:HuggingFaceTB/SmolLM3-3B", lines=LINES):
    model, counts, started = OnlyChoosing(open_model(spec, Settings())), Counter(), time.monotonic()
    rows = [line.split("|") for line in Path(lines).read_text("utf-8").splitlines() if line[0] != "#"]
    for language, text, tool, answer in (map(str.strip, row) for row in rows):
        uses = await calls_for(text, model)
        wrong = [use for use in uses if not is_right(use, tool, answer)]
        right = len(wrong) < len(uses) and not any(
            use.name == "add_event" and not use.failed for use in wrong
        )
        outcome = {"idle": 1, "needless": bool(uses)} if tool == "none" else {"asked": 1, "right": right}
        counts.update({(group, key): n for group in (language, "all") for key, n in outcome.items()})
        if wrong or (tool != "none" and not right):
            print(f"{text} -> {[(use.name, use.arguments) for use in uses]}", flush=True)
    print("\nlanguage  right  needless")
    for group in ("en", "ja", "ko", "all"):
        asked, right, idle, needless = (counts[group, key] for key in ("asked", "right", "idle", "needless"))
        print(f"{group:8} {right:3}/{asked:<3} {needless:3}/{idle}")
    later = model.usages[1:]  # The first reads the whole prompt.
    read, written = sum(each.input - each.cached for each in later), sum(each.output for each in later)
    print(f"A choice reads {read / len(later):.0f} new tokens and writes {written / len(later):.0f}.")
    print(f"{len(model.usages)} choices took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
