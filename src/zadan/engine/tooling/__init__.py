"""Tools in a room: which a character has, who agreed to them, and the loop in which a reply uses them."""

from typing import TYPE_CHECKING

from zadan.engine.tooling.calls import Calls
from zadan.engine.tooling.consent import Consent
from zadan.engine.tooling.decision import as_sent
from zadan.engine.tooling.loop import answer
from zadan.engine.tooling.toolbox import Toolbox
from zadan.values.cast import Character
from zadan.values.model import Request
from zadan.values.tools import Answer, Tool

if TYPE_CHECKING:
    from zadan.engine.reply import Reply
    from zadan.engine.state import RoomState

__all__ = ["Tooling", "as_sent"]


class Tooling:
    def __init__(self, state: RoomState) -> None:
        self._state = state
        self._consent = Consent(state)
        self._toolbox = Toolbox(state, self._consent)

    async def tools_for(self, character: Character, *, ask: bool = True) -> tuple[Tool, ...]:
        """Load the character's tools. Without `ask`, one that is not yet agreed to is left out."""
        return await self._toolbox.tools_for(character, ask=ask)

    async def answer(self, reply: Reply, request: Request, tools: tuple[Tool, ...]) -> None:
        """Produce one reply, running the tools that it calls on the way."""
        await answer(reply, request, Calls(self._state, self._consent, reply, tools))

    def decide(self, call_id: str, answer: Answer) -> None:
        """Answer a `ConsentRequested`."""
        self._consent.decide(call_id, answer)

    async def close(self) -> None:
        await self._toolbox.close()
