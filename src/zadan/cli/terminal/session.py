"""The chat with a person at the keyboard."""

import click
from msgspec.structs import replace
from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app_session
from prompt_toolkit.formatted_text import FormattedText

from zadan import commands
from zadan.cli.common import printable
from zadan.cli.session import Session
from zadan.cli.terminal.editor import new_editor
from zadan.cli.terminal.markdown import FAINT
from zadan.cli.terminal.view import TerminalView
from zadan.commands import Outcome
from zadan.commands.practice import introduction
from zadan.engine.room import AsyncRoom
from zadan.features.branches import recent
from zadan.values.errors import ZadanError
from zadan.values.messages import Message
from zadan.values.room import Practice

HISTORY_LINES = 200
REPLAYED_LINES = 6
REPLAYED_CHARACTERS = 4000
SUMMARY_PATIENCE_SECONDS = 2  # One that is cut off is written again later.


class TerminalSession(Session):
    view: TerminalView
    _editor: PromptSession[str]

    def __init__(self) -> None:
        super().__init__(TerminalView())
        self._last_seen = 0

    async def converse(self, room: AsyncRoom) -> str | None:
        # Raw throughout, or a Ctrl-C that fell between a round and the prompt would end the program.
        with get_app_session().input.raw_mode():
            await self._welcome(room)
            return await super().converse(room)

    async def _welcome(self, room: AsyncRoom) -> None:
        setup = self.view.state.setup
        names = ", ".join(character.name for character in setup.cast.characters)
        self.view.tell(f"{room.name}: {names}", "bold")
        self.view.tell(f"{setup.model}\n/help lists the commands. exit leaves.", FAINT)
        try:
            if not await self.view.attend(room, self._prepare_models()):
                raise click.Abort
        except ZadanError as error:
            self.complain(error)  # The chat can still be read, and /model may mend it.
        self._last_seen = 0
        await self._catch_up(room)
        if setup.practice:
            await self._start_practice(room, setup.practice)
        await self._reset_editor(room)

    async def _start_practice(self, room: AsyncRoom, practice: Practice) -> None:
        from zadan.features.practice import open_talk

        self.view.gap()
        self.view.tell(introduction(practice), FAINT)
        try:
            await self.view.attend(room, open_talk(room))
        except ZadanError as error:
            self.complain(error)
        self._last_seen = self.view.state.snapshot.last_id

    async def read_line(self, room: AsyncRoom) -> str | None:
        self.view.gap()
        label = FormattedText([("bold", printable(f"{self.view.state.setup.cast.user.name}: "))])
        while True:
            try:
                return await self._editor.prompt_async(label)
            except KeyboardInterrupt:
                if not self._editor.default_buffer.text:
                    self.view.tell("exit or Ctrl-D leaves.", FAINT)
            except EOFError:
                return None

    async def run(self, room: AsyncRoom, line: str) -> Outcome:
        await self._catch_up(room)
        self.view.gap()
        try:
            outcome = await super().run(room, line)
        finally:
            self._last_seen = self.view.state.snapshot.last_id
        if (commands.parse(line) or [""])[0] in ("forget", "memory"):
            await self._reset_editor(room)
        return outcome

    async def leave(self, room: AsyncRoom) -> None:
        await room.close(SUMMARY_PATIENCE_SECONDS)

    async def _prepare_models(self) -> bool:
        state = self.view.state
        for choice in dict.fromkeys(character.model for character in state.setup.present):
            self.view.wait("Loading the model…")
            await state.model(choice).prepare(state.publish)
        return True

    async def _catch_up(self, room: AsyncRoom) -> None:
        """Show the last lines that this window has not: yesterday's, or another window's."""
        unseen = [line for line in await recent(room, REPLAYED_LINES) if line.id > self._last_seen]
        if unseen and self._last_seen:
            self.view.tell("Meanwhile, in another window:", FAINT)
        if unseen:
            self.view.gap()
        for line in unseen:
            self.view.replay(_shortened(line))
        self._last_seen = self.view.state.snapshot.last_id

    async def _reset_editor(self, room: AsyncRoom) -> None:
        self._editor = new_editor(lambda: self.view.state.setup.cast, await recent(room, HISTORY_LINES))


def _shortened(line: Message) -> Message:
    if len(line.text) <= REPLAYED_CHARACTERS:
        return line
    return replace(line, text=f"{line.text[:REPLAYED_CHARACTERS]}… [/log has the rest]")
