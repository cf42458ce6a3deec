"""What is said in a room."""

from datetime import datetime
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

Status = Literal["complete", "interrupted", "failed"]

Audience = frozenset[str] | None
"""The ids of those who were there. None is open to the host and any character, even one who joins later."""


class Usage(Struct, frozen=True):
    """Tokens as the model counted them. `input` includes `cached`."""

    input: int = 0
    output: int = 0
    cached: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(self.input + other.input, self.output + other.output, self.cached + other.cached)


class ToolUse(Struct, frozen=True, omit_defaults=True):
    """One call that a character made on the way to a reply, with its result."""

    id: str
    name: str
    arguments: dict[str, Any]
    result: str
    failed: bool = False
    outside: bool = False  # The result holds text written by strangers, such as a web page.
    sources: tuple[str, ...] = ()  # The addresses that the result came from.
    by: str = "@owner"  # The person whose line set it off.


class Picture(Struct, frozen=True):
    name: str
    media_type: str
    data: bytes


class Message(Struct, frozen=True, kw_only=True):
    """One line of the chat. Messages form a tree, and a room shows one branch of it."""

    id: int  # Counts up from 1 in each room, so a parent's is always the smaller.
    parent: int | None = None
    author: str
    author_id: str
    text: str
    at: datetime
    status: Status = "complete"
    audience: Audience = None
    whisper: bool = False
    backlog: bool = False  # Appended or imported, not said in a round.
    pictures: tuple[Picture, ...] = ()
    tools: tuple[ToolUse, ...] = ()
    recalled: tuple[int, ...] = ()  # Old messages that were brought back for this reply.
    reason: str = ""  # Why this character was the one to speak.
    usage: Usage | None = None

    def to_json(self) -> str:
        return msgspec.json.encode(self, order="deterministic").decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return msgspec.json.decode(text, type=cls)
