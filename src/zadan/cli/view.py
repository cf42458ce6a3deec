"""A room's events as plain text. The terminal's own view adds colour, Markdown and the keyboard."""

import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, assert_never

import click

from zadan.cli.common import as_json, is_terminal, out, printable_json
from zadan.cli.notices import Notices
from zadan.cli.signals import cancelled_by_signals
from zadan.commands.wording import correction_text, excerpt, status_mark, whisper_mark
from zadan.engine.room import AsyncRoom
from zadan.engine.state import RoomState
from zadan.values import events
from zadan.values.corrections import Correction
from zadan.values.events import Event, Notice
from zadan.values.messages import Message


class View:
    state: RoomState

    def __init__(self) -> None:
        self._notices = Notices()
        self._reply: Message | None = None
        self._is_writing = False
        self._failure: Exception | None = None

    @asynccontextmanager
    async def showing(self, room: AsyncRoom, needing: str | None = None) -> AsyncIterator[None]:
        """Open the room, if it has the character that is needed, show what happens in it, and close it."""
        with cancelled_by_signals(), room.events.listening(self._hear):
            try:
                await room.rounds(needing=needing)
                async with room:
                    self.state = await room.state()
                    yield
            finally:
                self._notices.close()

    async def attend[T](self, room: AsyncRoom, work: Coroutine[Any, Any, T]) -> T | None:
        """Wait for something that the person asked for. If they stop it, the result is None."""
        result = await work
        if self._failure:
            raise self._failure
        return result

    def tell(self, text: str) -> None:
        """Show what a command has to say."""
        out(text)

    def notify(self, notice: Notice) -> None:
        self._pause()
        self._notices(notice)

    def debug(self, record: object) -> None:
        self._hear(Notice(as_json(record)))

    def _hear(self, event: Event) -> None:
        # If the output is gone, the round still ends properly and its replies are stored.
        try:
            self._show(event)
        except (OSError, click.ClickException) as error:
            self._failure = self._failure or error

    def _show(self, event: Event) -> None:
        match event:
            case events.MessageStarted(message=message):
                self._reply = message
            case events.TextDelta(text=text):
                self._write(text)
            case events.TextReplaced(text=text):
                self._mark("[starting again]")
                self._write(text)
            case events.ToolStarted(name=name, arguments=arguments):
                self._aside(f"[{self._speaking.author} uses {name} {excerpt(as_json(arguments))}]")
            case events.ToolFinished(use=use) if use.failed:
                self._aside(f"[{use.name} failed: {excerpt(use.result)}]")
            case events.MessageFinished(message=message):
                self._finish(message)
            case Notice():
                self.notify(event)
            case events.LineCorrected(correction=correction):
                self._correct(correction)
            case (
                events.ToolFinished()
                | events.ConsentRequested()
                | events.MessageAdded()
                | events.RoomChanged()
                | events.RoundFinished()
            ):
                pass
            case _:
                assert_never(event)

    @property
    def _speaking(self) -> Message:
        assert self._reply
        return self._reply

    def _label(self, message: Message) -> str:
        return f"{message.author}{whisper_mark(message, self.state.setup.cast)}: "

    def _write(self, text: str) -> None:
        if text and not self._is_writing:
            self._is_writing = True
            self._begin_text()
            text = text.lstrip("\n")
        if text:
            self._add_text(text)

    def _mark(self, mark: str) -> None:
        """Say what became of the text so far."""
        if self._is_writing:
            self._is_writing = False
            self._end_text(mark)
        else:
            self.tell(mark)

    def _pause(self) -> None:
        """End the line of a reply in progress. If more of it comes, it gets a new label."""
        if self._is_writing:
            self._is_writing = False
            self._end_text("")

    def _finish(self, message: Message) -> None:
        if message.text and (mark := status_mark(message)):
            self._mark(mark)
        self._pause()
        for source in dict.fromkeys(source for use in message.tools for source in use.sources):
            self._aside(f"[source: {' '.join(source.split())}]")
        self._reply = None

    def _begin_text(self) -> None:
        out(self._label(self._speaking), end="")

    def _add_text(self, text: str) -> None:
        out(text, end="")

    def _end_text(self, mark: str) -> None:
        out(f" {mark}" if mark else "")

    def _correct(self, correction: Correction) -> None:
        self._aside(correction_text(correction))

    def _aside(self, text: str) -> None:
        self.notify(Notice(text))


class JsonView(View):
    """Each finished reply is a line of JSON, and nothing else reaches standard output."""

    def _write(self, text: str) -> None:
        pass

    def _mark(self, mark: str) -> None:
        pass

    def _finish(self, message: Message) -> None:
        if message.text or message.tools:
            out(printable_json(message.to_json()))


def best_view() -> View:
    if not is_terminal(sys.stdout):
        return View()
    from zadan.cli.terminal.view import TerminalView

    return TerminalView()
