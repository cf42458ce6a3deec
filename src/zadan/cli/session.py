"""The loop of a chat: take a line, say it or run it, and go on whatever went wrong with it."""

import asyncio
import os
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from zadan import commands
from zadan.cli.common import MAX_INPUT_BYTES, input_text
from zadan.cli.options import read_pictures
from zadan.cli.saving import TRANSCRIPT_ENDINGS, saving
from zadan.cli.view import View
from zadan.commands import Outcome
from zadan.commands.wording import help_text
from zadan.engine.room import AsyncRoom
from zadan.tools.running import in_thread
from zadan.values.cast import fold
from zadan.values.errors import ZadanError
from zadan.values.events import Event, MessageAdded, Notice
from zadan.values.messages import Picture

# Commands that only make sense here, as name, arguments and help. The web page shares all the others.
OWN_COMMANDS = (
    ("attach", "[PATH]", "Show a picture with your next line, or take it back."),
    ("exit", "", "Leave. So do exit and Ctrl-D."),
)
_WAYS_OUT = ("exit", "/exit", "/quit")
_KEEP_BYTES = "surrogateescape"  # So that a damaged line is refused by itself, and the rest are read.


class Session(ABC):
    def __init__(self, view: View) -> None:
        self.view = view
        self.pictures: list[Picture] = []  # They wait for the next line that is said.
        self.has_failed = False

    @abstractmethod
    async def read_line(self, room: AsyncRoom) -> str | None:
        """Give the person's next line, or None when there are no more."""

    async def visit(self, room: AsyncRoom, transcript: Path | None) -> str | None:
        """Chat in one room. Return the room that the person moved to, or None if they left."""
        async with self.view.showing(room):
            try:
                with room.events.listening(self._spend_pictures):
                    return await self.converse(room)
            finally:
                if transcript:
                    # A closed window ends the input first, and sends its signal a moment later.
                    writing = asyncio.create_task(_write_transcript(room, transcript))
                    try:
                        await asyncio.shield(writing)
                    finally:
                        await writing
                await self.leave(room)

    async def converse(self, room: AsyncRoom) -> str | None:
        while True:
            try:
                line = await self.read_line(room)
                if line is None or fold(line[:100]) in _WAYS_OUT:
                    return None
                outcome = await self.view.attend(room, self.run(room, line)) if line.strip() else None
            except ZadanError as error:
                self.complain(error)
                continue
            if outcome and outcome.text:
                self.view.tell(outcome.text)
            if outcome and outcome.room:
                return outcome.room

    def complain(self, error: ZadanError) -> None:
        self.view.notify(Notice(str(error), "error"))

    async def leave(self, room: AsyncRoom) -> None:  # noqa: B027 (most have nothing to do)
        pass

    async def run(self, room: AsyncRoom, line: str) -> Outcome:
        match commands.parse(line):
            case ("attach", path):
                self.pictures = [*self.pictures, *await read_pictures([_dropped(path)])] if path else []
                names = ", ".join(picture.name for picture in self.pictures)
                return Outcome(f"Your next line will show {names or 'no picture'}.")
            case ("help", topic) if not topic or any(topic.lstrip("/") == own[0] for own in OWN_COMMANDS):
                shared = [] if topic else [(await commands.run_line(room, line)).text]
                own = help_text((f"/{name} {usage}", text) for name, usage, text in OWN_COMMANDS)
                return Outcome("\n".join([*shared, own]))
        return await commands.run_line(room, line, pictures=self.pictures)

    def _spend_pictures(self, event: Event) -> None:
        if isinstance(event, MessageAdded):
            self.pictures = []


class PipedSession(Session):
    def __init__(self, view: View) -> None:
        super().__init__(view)
        # A thread that waits on sys.stdin itself would keep Python from exiting.
        self._input = open(sys.stdin.fileno(), encoding="utf-8", errors=_KEEP_BYTES, closefd=False)  # noqa: SIM115
        self._count = 0

    async def read_line(self, room: AsyncRoom) -> str | None:
        self._count += 1
        if not (line := await in_thread(self._next_line)):  # Ctrl-C must not wait for the next line.
            return None
        return input_text(line.encode(errors=_KEEP_BYTES), "Standard input", self._count).removesuffix("\n")

    def complain(self, error: ZadanError) -> None:
        self.has_failed = True
        super().complain(error)

    def _next_line(self) -> str:
        """Of a line that is too long, give only enough to have it refused."""
        line = ""
        with suppress(OSError):  # Input that can't be read has ended.
            line = rest = self._input.readline(MAX_INPUT_BYTES + 1)
            while len(rest) > MAX_INPUT_BYTES and not rest.endswith("\n"):
                rest = self._input.readline(MAX_INPUT_BYTES + 1)
        return line


def _dropped(path: str) -> str:
    """Read a path as it is typed, or as a terminal writes it when a file is dropped on it."""
    path = path.strip("'\"")
    return os.path.expanduser(path if os.name == "nt" else path.replace("\\ ", " "))  # noqa: PTH111


async def _write_transcript(room: AsyncRoom, path: Path) -> None:
    from zadan.features.transfer import export

    format = (TRANSCRIPT_ENDINGS | {".jsonl": "jsonl"}).get(path.suffix.lower(), "text")
    private = format in ("text", "jsonl")  # The others are for sharing.
    text = await export(room, format, private=private)
    with saving(path, replace=True, private=private) as file:
        file.write(text.encode())
