"""One character's reply: streamed to the room, and saved as it grows."""

import asyncio
from contextlib import aclosing

from msgspec.structs import replace

from zadan.decisions.own_line import OwnLine
from zadan.decisions.prompting import window
from zadan.engine import acting, asking
from zadan.engine.equipment import Equipment
from zadan.engine.lease import Lease
from zadan.engine.memory.composing import Occasion
from zadan.engine.memory.stepping import save_step
from zadan.engine.requests import prepare
from zadan.engine.state import RoomState
from zadan.values.cast import Character
from zadan.values.errors import ContextOverflow, ModelError
from zadan.values.events import MessageFinished, MessageStarted, Notice, TextDelta, TextReplaced, ToolFinished
from zadan.values.messages import Message, Status, ToolUse, Usage
from zadan.values.model import Finish, Request, Restart, Sampling
from zadan.values.tools import Tool

CHECKPOINT_SECONDS = 0.4
FIRST_CHECKPOINT_SECONDS = 0.01  # A reply that comes all at once is written only once.
OVERFLOW_TRIES = 8


class Reply:
    def __init__(
        self, state: RoomState, lease: Lease, character: Character, blank: Message, sampling: Sampling
    ) -> None:
        self.character = character
        self.model = state.model(character.model)
        # It is stored as interrupted until it ends, so a crash needs no tidying up.
        self.message = replace(blank, status="interrupted")
        self.history: list[Message] = []
        self.spare = 0
        self.said = ""
        self.crowded = False
        self._state, self._lease, self._sampling = state, lease, sampling
        self._pieces: list[str] = []
        self._running: tuple[ToolUse, ...] = ()
        self._saved = self.message
        self._has_spoken = asyncio.Event()

    @property
    def has_content(self) -> bool:
        return bool(self._pieces or self.message.tools or self._saved.text)

    async def speak(self, equipment: Equipment, question: Message | None) -> None:
        """Produce the reply. However that ends, what there is of it is stored and announced."""
        await self.model.prepare(self._state.publish)
        tools = await equipment.of(self.character, ask=True)
        self._state.publish(MessageStarted(self.message))
        self._checkpoints = asyncio.create_task(self._keep_saving())
        status: Status = "failed"
        try:
            await self._answer_within_context(equipment, tools, question)
            status = "complete"
        except asyncio.CancelledError:
            status = "interrupted"
            raise
        finally:
            await self._finish(status)

    async def generate(self, request: Request) -> Finish:
        """Stream the model's words to the room, after any that this reply already has."""
        before, own_line = len(self._pieces), self._own_line()
        finish = Finish()
        async with aclosing(acting.stream(self.model, request)) as chunks:
            async for chunk in chunks:
                match chunk:
                    case str():
                        self._show(own_line.feed(chunk), before)
                    case Restart():
                        own_line = self._own_line()
                        self._take_back(before)
                    case Notice():
                        self._state.publish(chunk)
                    case Finish():
                        finish = chunk
                if own_line.ended:
                    break
        self._show(own_line.finish(), before)
        self.said = "".join(self._pieces[before:]).lstrip()
        usage = finish.usage or asking.estimated_usage(request, self.said)
        self.message = replace(self.message, usage=(self.message.usage or Usage()) + usage)
        if finish.reason == "length" and self.said:
            self._state.publish(
                Notice(f"{self.character.name} ran out of tokens. --max-tokens sets that.", "limit")
            )
        return finish

    async def ask(self, request: Request) -> str:
        return await asking.ask(self._state, self.model, request)

    async def foresee(self, unfinished: ToolUse) -> None:
        """Store a call before it changes anything, so that even a kill leaves a trace of it."""
        self._running = (unfinished,)
        await self._checkpoint()

    async def record(self, use: ToolUse) -> None:
        self._running = ()
        self.message = replace(self.message, tools=(*self.message.tools, use))
        await self._checkpoint()
        self._state.publish(ToolFinished(self.message.id, use))

    async def _answer_within_context(
        self, equipment: Equipment, tools: tuple[Tool, ...], question: Message | None
    ) -> None:
        state, spec = self._state, self.model.spec
        refused: list[int] = []
        try:
            while len(refused) < OVERFLOW_TRIES and len(set(refused)) == len(refused):
                # Tools that have run must not run again. Their results are in the new prompt.
                offered = () if self.message.tools else tools
                request = await self._request(question, offered)
                size = request.prompt.tokens + (request.sampling.max_tokens or 0)
                try:
                    await self._answer(equipment, request, offered)
                except ContextOverflow as overflow:
                    refused.append(size)
                    state.trial_window[spec] = window.window_after(
                        overflow, request, state.window(self.model)
                    )
                    continue
                if refused and size < refused[-1]:  # Only now is it known that the length was the trouble.
                    await state.learn(
                        lambda setup: replace(setup, windows=setup.windows | state.trial_window)
                    )
                return
        finally:
            state.trial_window.clear()
        raise ContextOverflow(
            f"Even the shortest prompt is too long for {spec}. "
            "Shorten the cast's descriptions, or use a model with a larger context."
        )

    async def _request(self, question: Message | None, tools: tuple[Tool, ...]) -> Request:
        occasion = Occasion(reply=self.message, question=question, sampling=self._sampling)
        prepared = await prepare(self._state, self.character, occasion, tools)
        composition = prepared.composition
        if composition.step:
            await save_step(self._state, self.character, composition.step)
        if composition.is_question_cut:
            text = f"Your line is too long for {self.character.name}, who is sent only its start and end."
            self._state.publish(Notice(f"{text} Split it up, or allow a larger --context.", "limit"))
        self.history, self.spare = list(composition.history), prepared.spare
        self.crowded = composition.crowded
        self.message = replace(self.message, recalled=composition.recalled)
        return prepared.request

    async def _answer(self, equipment: Equipment, request: Request, tools: tuple[Tool, ...]) -> None:
        if tools:
            await equipment.tooling.answer(self, request, tools)
        elif (await self.generate(request)).reason == "stop" and not self._pieces:
            await self.generate(request)  # It may have written only somebody else's line.
        if not self._pieces:
            raise ModelError(
                f"{self.model.spec} gave an empty reply. Try /retry, other words, or a larger --max-tokens."
            )

    def _own_line(self) -> OwnLine:
        cast = self._state.setup.cast
        others = [name for each in cast.characters if each.id != self.character.id for name in each.names]
        others += [guest.name for guest in cast.guests]
        if self.character.template:
            from zadan.decisions.prompting.form import Form
            from zadan.decisions.prompting.labels import LabelledLine

            form = Form(self.character.template, cast.user.name, self.character.name)
            return LabelledLine(self.character.names, [cast.user.name, *others], form.bot, form.person)
        return OwnLine([*self.character.names, "Assistant"], [cast.user.name, *others])

    def _show(self, text: str, before: int) -> None:
        if self._checkpoints.done():
            self._checkpoints.result()  # The store has failed, so there is no point in going on.
        if text:
            self._has_spoken.set()
            self._pieces.append(f"\n\n{text}" if 0 < before == len(self._pieces) else text)
            self._state.publish(TextDelta(self.message.id, self._pieces[-1]))

    def _take_back(self, before: int) -> None:
        if self._pieces[before:]:
            del self._pieces[before:]
            self._state.publish(TextReplaced(self.message.id, "".join(self._pieces)))

    async def _keep_saving(self) -> None:
        await self._has_spoken.wait()
        await asyncio.sleep(FIRST_CHECKPOINT_SECONDS)
        while True:
            await self._checkpoint()
            await asyncio.sleep(CHECKPOINT_SECONDS)

    async def _checkpoint(self) -> None:
        # Tokens are counted once, when the reply ends.
        tools = self.message.tools + self._running
        so_far = replace(self.message, text="".join(self._pieces), tools=tools, usage=None)
        if (so_far.text or so_far.tools) and so_far != self._saved:
            self._saved = so_far
            await self._lease.save(so_far)

    async def _finish(self, status: Status) -> None:
        self._checkpoints.cancel()
        await asyncio.gather(self._checkpoints, return_exceptions=True)
        self.message = replace(self.message, text="".join(self._pieces) or self._saved.text, status=status)
        try:
            if self.has_content:
                await self._lease.save(self.message)
        except Exception:
            self.message = replace(self.message, status="failed")
            raise
        finally:
            self._state.publish(MessageFinished(self.message))
