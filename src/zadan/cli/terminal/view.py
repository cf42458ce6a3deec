"""A room's events in colour, as Markdown, with Ctrl-C and questions of consent."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app_or_none, get_app_session, run_in_terminal

from zadan.cli.common import as_json, is_terminal, printable
from zadan.cli.notices import Notices
from zadan.cli.terminal.colors import colors
from zadan.cli.terminal.inline import Cells, cells, text_of
from zadan.cli.terminal.keyboard import held_keys
from zadan.cli.terminal.markdown import FAINT, Markdown
from zadan.cli.terminal.screen import Screen
from zadan.cli.terminal.wrapping import plain_rows
from zadan.cli.view import View
from zadan.commands.wording import correction_text
from zadan.engine.room import AsyncRoom
from zadan.values.cast import fold
from zadan.values.corrections import Correction
from zadan.values.errors import NotFound
from zadan.values.events import ConsentRequested, Event, MessageStarted, Notice
from zadan.values.messages import Message
from zadan.values.tools import Answer

_ANSWERS: dict[str, Answer] = {
    **dict.fromkeys(["o", "once", "y", "yes"], "once"),
    **dict.fromkeys(["a", "always"], "always"),
    **dict.fromkeys(["n", "no", ""], "no"),
}


class TerminalView(View):
    def __init__(self) -> None:
        super().__init__()
        self._screen = Screen(get_app_session().output)
        self._markdown = Markdown(self._screen.width)
        self._has_keyboard = is_terminal(sys.stdin)
        self._held_corrections: list[Correction] = []
        self._questions = asyncio.Queue[ConsentRequested]()
        self._needs_gap = False
        self._notices = Notices(self._folded)

    @asynccontextmanager
    async def showing(self, room: AsyncRoom, needing: str | None = None) -> AsyncIterator[None]:
        async with super().showing(room, needing):
            self.state.can_ask = self._has_keyboard
            yield

    async def attend[T](self, room: AsyncRoom, work: Coroutine[Any, Any, T]) -> T | None:
        task = asyncio.create_task(work)

        def stop() -> None:
            if not task.cancelling():  # A second Ctrl-C would cut off the saving of the reply.
                task.cancel()

        with held_keys(stop) if self._has_keyboard else nullcontext():
            self._questions = asyncio.Queue()
            asking = asyncio.create_task(self._keep_asking(room))
            try:
                await asyncio.wait([task, asking], return_when=asyncio.FIRST_COMPLETED)
            finally:
                stop()
                asking.cancel()
                await asyncio.gather(task, asking, return_exceptions=True)
                self._screen.draw()
                self._notices.close()
        return None if task.cancelled() else task.result()

    def tell(self, text: str, style: str = "") -> None:
        self._screen.draw(plain_rows(printable(text), style, self._screen.width))

    def wait(self, text: str) -> None:
        """Show `text` until the next thing is drawn."""
        self._screen.draw(draft=[cells(text, FAINT)])

    def gap(self) -> None:
        self._screen.draw([[]])
        self._needs_gap = False

    def replay(self, message: Message) -> None:
        """Show a stored message as it looked when it was said."""
        self._reply = message
        self._write(" ".join([message.text, *(f"[picture: {each.name}]" for each in message.pictures)]))
        self._finish(message)

    def notify(self, notice: Notice) -> None:
        self._draw_aside(partial(self._notify, notice))

    def _notify(self, notice: Notice) -> None:
        self._pause()
        self._screen.draw()
        self._notices(notice)

    def _folded(self, text: str) -> str:
        return "\n".join(map(text_of, plain_rows(printable(text), "", self._screen.width)))

    def _aside(self, text: str) -> None:
        self._pause()
        self._draw_aside(partial(self.tell, text, FAINT))

    def _correct(self, correction: Correction) -> None:
        # A quick typist's next reply may have begun. It is not cut in two.
        if self._reply:
            self._held_corrections.append(correction)
        else:
            self._draw_aside(partial(self.tell, correction_text(correction), "italic"))

    def _draw_aside(self, draw: Callable[[], None]) -> None:
        if get_app_or_none():  # A prompt is showing, and must be drawn again below.
            run_in_terminal(draw)
        else:
            draw()

    def _show(self, event: Event) -> None:
        super()._show(event)
        match event:
            case MessageStarted(message=message):
                self._separate()
                self._screen.draw(draft=[self._styled_label(message) + cells("…", FAINT)])
            case ConsentRequested():
                self._questions.put_nowait(event)

    def _finish(self, message: Message) -> None:
        super()._finish(message)
        self._screen.draw()
        self._needs_gap = bool(message.text or message.tools or message.pictures)
        while self._held_corrections:
            self._correct(self._held_corrections.pop(0))

    def _separate(self) -> None:
        if self._needs_gap:
            self.gap()

    def _style(self, message: Message) -> str:
        return colors(self.state.setup.cast).get(message.author_id, "")

    def _styled_label(self, message: Message) -> Cells:
        return cells(self._label(message), f"{self._style(message)} bold")

    def _begin_text(self) -> None:
        self._separate()
        message = self._speaking
        self._markdown = Markdown(self._screen.width, self._style(message), self._styled_label(message))

    def _add_text(self, text: str) -> None:
        self._markdown.width = self._screen.width
        self._screen.draw(self._markdown.feed(printable(text)), self._markdown.draft())

    def _end_text(self, mark: str) -> None:
        self._screen.draw([*self._markdown.finish(), *([cells(mark, FAINT)] if mark else [])])

    async def _keep_asking(self, room: AsyncRoom) -> None:
        """Put each question to the person, until they stop the round instead of answering."""
        while True:
            question = await self._questions.get()
            self._pause()
            arguments = (
                f"  {as_json(name)[1:-1]}: {as_json(value)}" for name, value in question.arguments.items()
            )
            self.tell("\n".join([question.why, *arguments]))
            if not (answer := await _ask()):
                return
            with suppress(NotFound):  # It waited too long, and was taken as a no.
                (await room.rounds()).equipment.tooling.decide(question.call_id, answer)


async def _ask() -> Answer | None:
    prompt = PromptSession[str](
        [("bold", "Allow it? [o]nce, [a]lways, [N]o: ")], interrupt_exception=EOFError
    )
    with suppress(EOFError):
        while (typed := fold(await prompt.prompt_async(handle_sigint=False))) not in _ANSWERS:
            pass
        return _ANSWERS[typed]
    return None
