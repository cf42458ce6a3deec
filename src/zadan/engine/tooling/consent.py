"""Asking the person: through the library's callback, or a face that answers events."""

import asyncio
import secrets
from typing import TYPE_CHECKING, get_args

from msgspec.structs import replace

from zadan.engine import acting
from zadan.engine.reentry import called_by
from zadan.tools.running import call, describe
from zadan.values.cast import OWNER, Character
from zadan.values.errors import InvalidInput, NotFound, ToolError
from zadan.values.events import ConsentRequested, Notice
from zadan.values.tools import Answer

if TYPE_CHECKING:
    from zadan.engine.state import RoomState

PATIENCE_SECONDS = 600  # A question in a closed tab must not hold the room for ever.


class Consent:
    def __init__(self, state: RoomState) -> None:
        self._state = state
        self._open: dict[str, asyncio.Future[Answer]] = {}
        self._one_at_a_time = asyncio.Lock()
        self._withheld: set[str] = set()

    def call_id(self, plain: str) -> str:
        """In a shared room only the person who is asked learns the id, so nobody else can answer."""
        return f"{plain}.{secrets.token_hex(16)}" if self._state.setup.was_shared else plain

    def decide(self, call_id: str, answer: Answer) -> None:
        if answer not in get_args(Answer):
            raise InvalidInput(f"{answer!r} is not an answer. Use once, always or no.")
        if call_id not in self._open or self._open[call_id].done():
            raise NotFound("That question is no longer open. It was answered, or its reply ended.")
        self._open[call_id].set_result(answer)

    async def require(self, question: ConsentRequested, grants: frozenset[str]) -> None:
        """Raise `ToolError` unless the call may run. "Always" remembers `grants` for the room."""
        state, is_host = self._state, acting.seat(self._state.snapshot) == OWNER
        async with self._one_at_a_time:
            if question.name in (*state.allow, *state.settings.allow) or (
                is_host and grants <= state.setup.allowed
            ):
                return
            answer = await self._ask(question)
            if answer == "always" and is_host:
                await state.update(lambda setup: replace(setup, allowed=setup.allowed | grants))
        if answer is None:
            remedy = f"Nobody could be asked, so it did not run. To permit it, pass --allow {question.name}."
            state.publish(Notice(f"{question.why} {remedy}"))
            raise ToolError("Nothing was done: this needs the person's permission. Tell them so.")
        if answer == "no":
            raise ToolError("Nothing was done: the person did not allow it. Don't try again.")

    def is_agreed(self, name: str) -> bool:
        return name in (*self._state.setup.agreed, *self._state.setup.tools, *self._state.allow)

    async def seek_agreement(self, character: Character, name: str, reach: str) -> None:
        """Ask whether the cast may have a tool. A yes is kept, and a no lasts while the room is open."""
        if name in self._withheld:
            return
        why = f"The cast gives {character.name} the tool {name}, which {reach}."
        question = ConsentRequested(
            0, self.call_id(f"cast.{name}"), character.name, name, {}, f"{why} A yes is remembered."
        )
        answer = await self._ask(question)
        if answer in ("once", "always"):
            await self._state.update(lambda setup: replace(setup, agreed=setup.agreed | {name}))
            return
        self._withheld.add(name)
        if answer is None:
            self._state.publish(Notice(f"{why} It is left out until you agree: pass --tool {name}."))

    async def _ask(self, question: ConsentRequested) -> Answer | None:
        """Return None where nobody can be asked."""
        if self._state.consent:
            return await self._ask_callback(question)
        if not self._state.can_ask:
            return None
        answer = self._open[question.call_id] = asyncio.Future[Answer]()
        try:
            self._state.publish(question)
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await answer
        except TimeoutError:
            return "no"
        finally:
            del self._open[question.call_id]

    async def _ask_callback(self, question: ConsentRequested) -> Answer:
        assert self._state.consent
        try:
            with called_by(self._state):
                answer = await call(self._state.consent, question)
        except Exception as error:
            self._state.publish(
                Notice(f"The consent callback failed, which is a no. {describe(error)}", "error")
            )
            return "no"
        if answer == "always":
            return "always"
        return "once" if answer in (True, "once") else "no"  # Any other text is not a yes, though truthy.
