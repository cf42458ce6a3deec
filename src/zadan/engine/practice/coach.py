"""The coach, which reads the learner's line once the characters have answered it."""

import asyncio

from zadan.decisions.languages import language_name
from zadan.decisions.practice import verdicts
from zadan.decisions.practice.coaching import check_request
from zadan.decisions.practice.languages import is_written_in
from zadan.engine import acting, asking
from zadan.engine.practice.choosing import OFF
from zadan.engine.state import RoomState
from zadan.store import practice as store
from zadan.values.errors import ZadanError
from zadan.values.events import LineCorrected, Notice
from zadan.values.messages import Message
from zadan.values.model import Model
from zadan.values.room import Practice

LONGEST_LINE = 500


class Coach:
    def __init__(self, state: RoomState) -> None:
        self._state = state
        self._tasks: set[asyncio.Task[None]] = set()
        self._one_at_a_time = asyncio.Lock()
        self._told: set[str] = set()

    def hear(self, line: Message, practice: Practice) -> None:
        is_learners = line.author_id == acting.seat(self._state.snapshot)
        if is_learners and is_written_in(line.text[:LONGEST_LINE], practice.language):
            task = asyncio.create_task(self._attend(line, practice))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def wait(self, seconds: float | None = None) -> None:
        """Wait until the lines heard so far have been checked."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=seconds)

    async def settle(self, seconds: float) -> None:
        try:
            await self.wait(seconds)
        finally:
            for task in self._tasks:
                task.cancel()
            await self.wait()

    async def _attend(self, line: Message, practice: Practice) -> None:
        state = self._state
        try:
            is_new = await state.database.write(
                store.add_line, state.snapshot.id, line, acting.actor(), practice.language
            )
            if is_new and len(line.text) <= LONGEST_LINE and coach_spec(state, practice) != OFF:
                async with self._one_at_a_time:
                    await self._check(line, practice)
        except ZadanError as error:
            self._tell_once(f"The coach couldn't check your line. {error}")

    async def _check(self, line: Message, practice: Practice) -> None:
        state, model = self._state, tutor(self._state, practice)
        trust = verdicts.trust_in(model.spec, practice.language)
        if trust == "none":
            self._tell_once(
                f"Corrections are off, because {model.spec} could teach you mistakes in "
                f"{language_name(practice.language)}. Give --coach-model a larger one, such as "
                f"{verdicts.recommended_for(practice.language)}, or a model from an API."
            )
            return
        answer = await asking.ask(state, model, check_request(line.text, practice, fix_only=trust != "full"))
        correction = verdicts.correction_of(line.id, line.text, answer, practice, trust)
        if correction is None:
            return
        if await state.database.write(store.add_correction, state.snapshot.id, correction):
            state.publish(LineCorrected(correction))

    def _tell_once(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self._state.publish(Notice(text))


def coach_spec(state: RoomState, practice: Practice) -> str | None:
    return practice.coach or state.settings.coach_model


def tutor(state: RoomState, practice: Practice) -> Model:
    """Give the model that corrects and helps: the coach's own, or else the room's."""
    spec = coach_spec(state, practice)
    return state.model(None if spec == OFF else spec)
