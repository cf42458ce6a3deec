"""One round: whoever is due speaks, and may hand over, until nobody is."""

from collections import deque
from collections.abc import Sequence

from msgspec.structs import replace

from zadan.decisions import speakers
from zadan.decisions.speakers import Due
from zadan.decisions.visibility import witnessed
from zadan.engine import casting
from zadan.engine.equipment import Equipment
from zadan.engine.lease import Lease
from zadan.engine.memory.recalling import as_question
from zadan.engine.reply import Reply
from zadan.engine.requests import next_message
from zadan.engine.state import RoomState
from zadan.values.cast import Character
from zadan.values.errors import ModelError
from zadan.values.events import MessageAdded, Notice
from zadan.values.messages import Message
from zadan.values.model import Sampling


class Round:
    def __init__(self, state: RoomState, lease: Lease, equipment: Equipment) -> None:
        self.state, self.lease = state, lease
        self.replies: list[Message] = []
        self.crowded: list[Character] = []
        self.answered: Message | None = None
        self.sampling = Sampling()  # For this round alone. It overrides the room's and the characters'.
        self._equipment = equipment
        self._failures: list[tuple[Character, ModelError]] = []

    async def add(self, line: Message, request_key: str | None = None) -> None:
        """Commit a person's line. No model is called before it is safe."""
        await self.lease.save(line, request_key)
        self.state.publish(MessageAdded(line))

    async def answer(self, line: Message) -> None:
        self.answered = line
        await self.talk(await casting.first_speakers(self.state, line), line, line)

    async def talk(
        self, first: Sequence[Due], line: Message | None, like: Message | None, *, hand_over: bool = True
    ) -> None:
        """Let `first` speak in answer to `line`: to nobody who did not hear `like`, and in its manner."""
        question = as_question(line, self.state.setup.cast)
        queue, handoffs = deque(first), self.state.setup.cast.handoffs
        unanswered = None
        while queue:
            reply = await self._speak(queue.popleft(), question, like)
            for due in self._asked_by(reply) if reply and hand_over and not reply.whisper else ():
                if any(waiting.character.id == due.character.id for waiting in queue):
                    continue
                if handoffs:
                    queue.append(due)
                    handoffs -= 1
                else:
                    unanswered = due.character
        if unanswered:
            text = f"The characters have had their turns. /next lets {unanswered.name} go on."
            self.state.publish(Notice(text, "limit"))
        self._report_failures()

    async def _speak(self, due: Due, question: Message | None, like: Message | None) -> Message | None:
        setup = self.state.setup
        character = next((each for each in setup.cast.characters if each.id == due.character.id), None)
        audience = frozenset(who for who in setup.audience if like is None or witnessed(who, like.audience))
        if character is None or character.id not in audience:
            return None  # It has left during the round, or came back after the line that is answered.
        blank = next_message(self.state, character, "", audience)
        blank = replace(blank, whisper=bool(like and like.whisper), reason=due.reason)
        reply = Reply(self.state, self.lease, character, blank, self.sampling)
        try:
            await reply.speak(self._equipment, question if due.reason != "asked" else None)
        except ModelError as error:
            self._failures.append((character, error))
            return None
        finally:
            if reply.has_content:
                self.replies.append(reply.message)
            if reply.crowded:
                self.crowded.append(character)
        return reply.message

    def _asked_by(self, reply: Message) -> list[Due]:
        people = [person.name for person in self.state.setup.cast.people]
        return speakers.handed_to(reply, casting.able_to_speak(self.state), people)

    def _report_failures(self) -> None:
        """Tell of each cause once. If nobody managed to answer, the first is the round's error."""
        causes: dict[str, list[str]] = {}
        for character, error in self._failures:
            causes.setdefault(str(error), []).append(character.name)
        reports = [f"{' and '.join(names)} couldn't answer. {cause}" for cause, names in causes.items()]
        has_failed = bool(reports) and not any(reply.status == "complete" for reply in self.replies)
        for report in reports[has_failed:]:
            self.state.publish(Notice(report, "error"))
        if has_failed:
            error = self._failures[0][1]
            error.args = (reports[0],)
            raise error
