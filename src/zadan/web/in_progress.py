"""What a newcomer to a room must be told that the database doesn't hold."""

from msgspec.structs import replace

from zadan.values import events
from zadan.values.messages import Message


class InProgress:
    def __init__(self) -> None:
        self.calls: dict[str, events.ToolStarted] = {}
        self.questions: dict[str, events.ConsentRequested] = {}
        self.progress: events.Notice | None = None
        self.ending: events.RoundFinished | None = None  # Of the last round.
        self._reply: Message | None = None
        self._pieces: list[str] = []

    @property
    def reply(self) -> Message | None:
        return self._reply and replace(self._reply, text="".join(self._pieces))

    def hear(self, event: events.Event) -> None:
        self.progress = None
        match event:
            case events.TextDelta():
                self._pieces.append(event.text)
            case events.TextReplaced():
                self._pieces = [event.text]
            case events.ToolStarted():
                self.calls[event.call_id] = event
            case events.ConsentRequested():
                self.questions = {event.call_id: event}  # The engine asks one at a time.
            case events.ToolFinished() if self._reply:
                self._reply = replace(self._reply, tools=(*self._reply.tools, event.use))
                self.calls.pop(event.use.id, None)
                self.questions.pop(event.use.id, None)
            case events.Notice():
                self.progress = event if event.kind == "progress" else None
            case (
                events.MessageAdded()
                | events.MessageStarted()
                | events.MessageFinished()
                | events.RoundFinished()
            ):
                self._reply = event.message if isinstance(event, events.MessageStarted) else None
                self.ending = event if isinstance(event, events.RoundFinished) else None
                self._pieces, self.calls, self.questions = [], {}, {}
