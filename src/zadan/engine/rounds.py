"""Running a room's rounds, one at a time, as tasks that the room owns."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from zadan.engine import acting
from zadan.engine.equipment import Equipment
from zadan.engine.hub import Listener
from zadan.engine.lease import leased
from zadan.engine.memory.summaries import Summaries
from zadan.engine.reentry import refuse_reentry
from zadan.engine.round import Round
from zadan.engine.state import RoomState
from zadan.values.errors import ZadanError
from zadan.values.events import RoundFinished
from zadan.values.messages import Message

if TYPE_CHECKING:
    from zadan.engine.practice.coach import Coach

# Seconds to wait, on closing, for a summary or a correction. A program that says one line and exits
# would otherwise never get either.
PATIENCE, EMBEDDED_PATIENCE = 12, 90

Opening = Callable[[Round], Awaitable[None]]
"""What a round does once it has the room: add a line and answer it, say, or redo a reply."""


class Playing:
    """A round that has been started, and may still be waiting its turn."""

    task: asyncio.Task[None]

    def __init__(self) -> None:
        self.replies: list[Message] = []
        self._stopped = False

    def stop(self) -> None:
        # Only once: a second cancellation would cut off the saving of the partial reply.
        if not self._stopped:
            self._stopped = True
            self.task.cancel()

    async def result(self) -> list[Message]:
        """Wait for the replies. Cancelling this stops the round."""
        try:
            await asyncio.wait([self.task])
        except asyncio.CancelledError:
            self.stop()
            await asyncio.wait([self.task])
            raise
        if not self.task.cancelled():
            self.task.result()
        return self.replies


class Rounds:
    def __init__(self, state: RoomState) -> None:
        self.state = state
        self.equipment = Equipment(state)
        self.summaries = Summaries(state)
        self.is_disposable = False  # The room ends with its round, so nothing is begun for later.
        self._started: dict[asyncio.Task[None], Playing] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._started)

    @cached_property
    def coach(self) -> Coach:
        from zadan.engine.practice.coach import Coach

        return Coach(self.state)

    def start(self, opening: Opening, listener: Listener | None = None) -> Playing:
        """Queue a round. `listener` hears the room's events only while it is this round's turn."""
        refuse_reentry(self.state)
        acting.require_tokens()
        playing = Playing()
        playing.task = asyncio.create_task(self._play(playing, opening, listener))
        self._started[playing.task] = playing
        playing.task.add_done_callback(self._started.pop)
        return playing

    def stop(self) -> None:
        """Stop the round in progress. Lines that are waiting their turn still get it."""
        if oldest := next(iter(self._started.values()), None):
            oldest.stop()

    async def close(self, patience: float | None) -> None:
        if patience is None:
            patience = EMBEDDED_PATIENCE if (self.state.setup.model or "").startswith("local:") else PATIENCE
        for playing in self._started.values():
            playing.stop()
        await asyncio.gather(*self._started, return_exceptions=True)
        try:
            coaching = [self.coach.settle(patience)] if "coach" in vars(self) else []
            await asyncio.gather(self.summaries.settle(patience), *coaching)
        finally:
            await self.equipment.close()

    async def _play(self, playing: Playing, opening: Opening, listener: Listener | None) -> None:
        state, problem, this = self.state, None, None
        async with state.turn:
            with state.hub.listening(listener) if listener else nullcontext():
                try:
                    async with leased(state) as lease:
                        this = Round(state, lease, self.equipment)
                        playing.replies = this.replies
                        await opening(this)
                    if not self.is_disposable:
                        self.summaries.start(this.crowded)
                except ZadanError as error:
                    problem = str(error)
                    raise
                finally:
                    state.publish(RoundFinished(tuple(playing.replies), problem))
                    if this and this.answered and state.setup.practice and not self.is_disposable:
                        self.coach.hear(this.answered, state.setup.practice)
