"""One round, heard as the single message that a client expects."""

import asyncio
import logging
from collections.abc import AsyncIterator
from functools import partial

from zadan.decisions.sharing import seen_event
from zadan.engine import acting
from zadan.engine.round import Round
from zadan.engine.rounds import Opening, Rounds
from zadan.values import events
from zadan.values.errors import ModelError
from zadan.values.messages import Usage
from zadan.values.model import Sampling
from zadan.web.errors import Refused
from zadan.web.openai.labels import Labeller, labelled
from zadan.web.openai.shapes import FinishReason


class FollowedRound:
    """Starts a round. Take it `whole` or in `pieces`; both raise unless every speaker finished."""

    def __init__(self, rounds: Rounds, opening: Opening, sampling: Sampling) -> None:
        self.finish_reason: FinishReason = "stop"
        self._rounds, self._seat = rounds, acting.seat(rounds.state.snapshot)
        self._names = [character.name for character in rounds.state.setup.cast.characters]
        self._previous: events.Event | None = None
        self._failures: list[str] = []
        self._events: asyncio.Queue[events.Event | None] = asyncio.Queue()
        self._playing = rounds.start(partial(_unattended, opening, sampling), self._hear)
        self._playing.task.add_done_callback(lambda _: self._events.put_nowait(None))

    @property
    def usage(self) -> Usage:
        return sum((reply.usage for reply in self._playing.replies if reply.usage), Usage())

    async def whole(self) -> str:
        while await self._events.get():
            pass
        self._require_success()
        return labelled(((reply.author, reply.text) for reply in self._playing.replies), self._names)

    async def pieces(self) -> AsyncIterator[str]:
        labeller = Labeller(self._names)
        while event := await self._events.get():
            match event:
                case events.MessageStarted():
                    labeller.begin(event.author)
                case events.TextDelta() if text := labeller.feed(event.text):
                    yield text
                case events.MessageFinished() if text := labeller.end():
                    yield text
                case events.TextReplaced():  # What a client has been sent can't be taken back.
                    raise ModelError("The model broke off in the middle of a reply. Try again.")
        self._require_success()

    def _hear(self, event: events.Event) -> None:
        if not seen_event(self._seat, event):  # From work that somebody else began earlier.
            return
        match event:
            case events.MessageFinished():
                self._failures.clear()  # Speakers' failures are told after the round's last reply.
                if isinstance(self._previous, events.Notice) and self._previous.kind == "limit":
                    self.finish_reason = "length"
            case events.Notice(kind="error" | "info"):
                logging.getLogger("zadan").warning("%s", event.text)
                self._failures += [event.text] if event.kind == "error" else []
            case events.ConsentRequested():  # A page that opens during the round offers to ask again.
                self._rounds.equipment.tooling.decide(event.call_id, "no")
        self._previous = event
        self._events.put_nowait(event)

    def _require_success(self) -> None:
        if self._playing.task.cancelled():
            raise Refused(409, "The round was stopped before it ended. Send a line to go on.", "stopped")
        self._playing.task.result()
        if self._failures:
            raise ModelError(" ".join(self._failures))
        if not self._playing.replies:
            raise Refused(
                409, "Nobody could answer: they are muted or away. /unmute or /join them in the room."
            )


async def _unattended(opening: Opening, sampling: Sampling, this: Round) -> None:
    this.sampling, this.state.can_ask = sampling, False
    await opening(this)
