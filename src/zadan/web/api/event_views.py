"""Events as clients see them. Those that hold no message go out as the engine made them."""

from msgspec import UNSET, Struct, UnsetType

from zadan.values import events
from zadan.web.api.message_views import MessageView
from zadan.web.api.room_views import RoomView


class _Event(Struct, kw_only=True, tag=True):
    number: int = 0


class MessageAdded(_Event):
    message: MessageView


class MessageStarted(_Event):
    message: MessageView


class MessageFinished(_Event):
    message: MessageView


class TextDelta(_Event):
    message_id: int
    text: str
    html: str | UnsetType = UNSET  # With ?display=true, now and then: the whole reply so far.


class RoundFinished(_Event):
    replies: list[int]
    error: str | None


class Resync(_Event, kw_only=True):
    """The room as it is now. It replaces whatever the reader knew."""

    room: RoomView
    messages: list[MessageView]  # The end of the branch, without `reply`.
    more: bool
    reply: MessageView | None  # In progress.
    calls: list[events.ToolStarted]
    questions: list[events.ConsentRequested]
    progress: events.Notice | None
    error: str | None  # How the last round ended.
    busy: bool
    elsewhere: bool  # The round is another process's, so it can't be stopped from here.


class RoomRemoved(_Event):
    pass


EventView = (
    Resync
    | MessageAdded
    | MessageStarted
    | TextDelta
    | events.TextReplaced
    | events.ToolStarted
    | events.ConsentRequested
    | events.ToolFinished
    | MessageFinished
    | events.Notice
    | RoundFinished
    | events.LineCorrected
    | RoomRemoved
)
