"""The room's way in to its tools, which imports none of their machinery until a character has one."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from zadan.decisions.tokens import count_tokens
from zadan.engine.state import RoomState
from zadan.store import rooms
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import Character
from zadan.values.errors import ZadanError
from zadan.values.tools import Tool

if TYPE_CHECKING:
    from zadan.engine.tooling import Tooling


class Equipment:
    def __init__(self, state: RoomState) -> None:
        self._state = state

    @cached_property
    def tooling(self) -> Tooling:
        from zadan.engine.tooling import Tooling

        return Tooling(self._state)

    async def of(self, character: Character, *, ask: bool) -> tuple[Tool, ...]:
        state = self._state
        if character.tools or state.given_tools or state.setup.tools or state.setup.calendars:
            return await self.tooling.tools_for(character, ask=ask)
        return ()

    async def give_everyone(self, names: Sequence[str], *, remember: bool) -> None:
        """Replace the whole cast's tools. If one does not load, the room is as before, or is not made."""
        state, before, wanted = self._state, self._state.setup.tools, tuple(map(_from_anywhere, names))
        if wanted == before or not remember:
            state.setup = replace(state.setup, tools=wanted)
            return
        opened = state.snapshot
        await state.update(lambda setup: replace(setup, tools=wanted))
        try:
            await self.of(Character("anyone"), ask=False)
        except ZadanError:
            await state.update(lambda setup: replace(setup, tools=before))
            if state.is_new:
                await state.database.write(_remove_if_unused, opened)
            raise

    async def close(self) -> None:
        if "tooling" in vars(self):
            await self.tooling.close()


def declaration_tokens(tools: Sequence[Tool]) -> int:
    return sum(count_tokens(msgspec.json.encode(tool.spec).decode()) for tool in tools)


def _remove_if_unused(sql: Sql, opened: Snapshot) -> None:
    if rooms.lock(sql, opened.id).last_id == opened.last_id:  # Another window may have found it meanwhile.
        rooms.delete(sql, opened.id)


def _from_anywhere(name: str) -> str:
    """Make a tool's path absolute, since the room may be reopened in another folder."""
    if ".py:" not in name and (Path(name).name != name or name.lower().endswith((".yaml", ".yml"))):
        return str(Path(name).expanduser().absolute())  # A skill.
    file, colon, function = name.rpartition(":")
    return f"{Path(file).expanduser().absolute()}:{function}" if colon else name
