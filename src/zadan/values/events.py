"""What happens in a room, in order. Every face shows these and decides nothing."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from zadan.values.corrections import Correction
from zadan.values.messages import Message, ToolUse


class _Event(Struct, frozen=True, kw_only=True, tag=True):
    number: int = 0  # Set by the room, and larger than that of any earlier event.
    heard_by: frozenset[str] | UnsetType = UNSET  # Who may be told. It is set only in a shared room.


class MessageStarted(_Event, frozen=True):
    """A character begins a reply. `message` has no text yet."""

    message: Message

    @property
    def author(self) -> str:
        return self.message.author


class TextDelta(_Event, frozen=True):
    message_id: int
    text: str


class TextReplaced(_Event, frozen=True):
    """What was shown of the reply is void, and `text` stands in its place."""

    message_id: int
    text: str


class ToolStarted(_Event, frozen=True):
    message_id: int
    call_id: str
    name: str
    arguments: dict[str, Any]


class ConsentRequested(_Event, frozen=True):
    """A tool waits for the person to allow it."""

    message_id: int
    call_id: str
    author: str
    name: str
    arguments: dict[str, Any]
    why: str


class ToolFinished(_Event, frozen=True):
    message_id: int
    use: ToolUse


class MessageFinished(_Event, frozen=True):
    """A reply has ended. One that ended before its first word or tool call is not stored."""

    message: Message


class MessageAdded(_Event, frozen=True):
    """A whole line that no model wrote is stored, such as the person's own."""

    message: Message


class LineCorrected(_Event, frozen=True):
    """The coach found a mistake in the person's line. This comes after that line's round has finished."""

    correction: Correction


class RoomChanged(_Event, frozen=True):
    """The branch, the cast or the settings changed, so a face should read the room again."""


class Notice(_Event, frozen=True):
    """Something for the person to know that is not part of the chat."""

    text: str
    kind: Literal["info", "error", "limit", "progress"] = "info"
    done: int = 0  # For "progress": bytes so far, of `total`.
    total: int = 0


Report = Callable[[Notice], None]
"""Tells the person something while work goes on."""


class RoundFinished(_Event, frozen=True):
    replies: tuple[Message, ...] = ()
    error: str | None = None  # What the round's caller is about to be told, for everyone else.


Event = (
    MessageStarted
    | TextDelta
    | TextReplaced
    | ToolStarted
    | ConsentRequested
    | ToolFinished
    | MessageFinished
    | MessageAdded
    | LineCorrected
    | RoomChanged
    | Notice
    | RoundFinished
)
