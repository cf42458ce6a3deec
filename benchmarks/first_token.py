"""Time to a reply's first token on the embedded model, at reply 40. Run it as `… first_token local:MODEL`.

John and Emily answer 44 lines of about 40 tokens under a cap of 2,048. The sliding window is the same room
with `window:N`, where N is as many messages as zadan's own prompt held at its fullest. The figures are the
medians of replies 38 to 42, and the mean of all from the 20th, which includes zadan's steps.
"""

import asyncio
import itertools
import statistics
import sys
import time

from zadan import AsyncRoom, MessageFinished, TextDelta

SUBJECTS = [
    "the weather",
    "my trip",
    "this café",
    "your weekend",
    "an old film",
    "learning to cook",
    "city life",
]
LINE = (
    "{}, I have been thinking about {} all day long, number {} on my list, and I still can't make up my "
    "mind about it. Tell me in a sentence what you would do in my place."
)


async def chat(model, memory):
    """Give each reply's wait in seconds and tokens newly read, and the most messages that a prompt held."""
    waits, read, most = [], [], 0
    turns = zip(range(44), itertools.cycle(["John", "Emily"]), itertools.cycle(SUBJECTS))
    options = {"memory": memory, "context": 2048, "temperature": 0, "max_tokens": 30}
    async with AsyncRoom(memory, "friends", model=model, db=":memory:", **options) as room:
        for number, name, subject in turns:
            start, first, usage = time.perf_counter(), None, None
            async for event in room.stream(LINE.format(name, subject, number)):
                if isinstance(event, TextDelta):
                    first = first or time.perf_counter() - start
                elif isinstance(event, MessageFinished):
                    usage = usage or event.message.usage
            waits.append(first)
            read.append(usage.input - usage.cached)
            most = max(most, len((await room.prompt(name)).turns))
            await (await room.rounds()).summaries.settle(120)  # A person takes that long to read and type.
    return waits, read, most


async def main(model):
    ours = await chat(model, "auto")
    theirs = await chat(model, f"window:{ours[2]}")
    for name, (waits, read, most) in (("zadan", ours), ("sliding window", theirs)):
        wait, tokens = statistics.median(waits[37:42]), statistics.median(read[37:42])
        mean = statistics.mean(waits[19:])
        print(f"{name:15} at 40: {wait:5.2f} s, {tokens:4.0f} tokens; mean {mean:5.2f} s; {most} turns")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
