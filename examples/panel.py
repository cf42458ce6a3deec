"""Ask a panel of advisers, and print their answers as they stream."""

import asyncio

from zadan import AsyncRoom, MessageFinished, MessageStarted, TextDelta, TextReplaced


async def main():
    async with AsyncRoom("advice", "advisers", db=":memory:") as room:
        async for event in room.stream("Should I leave my job to open a bakery?"):
            match event:
                case MessageStarted(author=author):
                    print(f"{author}: ", end="", flush=True)
                case TextDelta(text=text):
                    print(text, end="", flush=True)
                case TextReplaced(text=text):
                    print(f"\n(again) {text}", end="", flush=True)
                case MessageFinished():
                    print("\n")


asyncio.run(main())
