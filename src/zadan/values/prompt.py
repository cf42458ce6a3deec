"""What a model is sent, in a form that belongs to no provider."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from zadan.values.messages import Picture


class Turn(Struct, frozen=True):
    role: Literal["user", "assistant"]
    text: str
    pictures: tuple[Picture, ...] = ()


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, which may be empty or broken.


class ToolResult(Struct, frozen=True):
    call: ToolCall
    text: str
    failed: bool = False


class ToolStep(Struct, frozen=True):
    """A turn in which the model called tools, and what they returned."""

    text: str
    results: tuple[ToolResult, ...]
    opaque: Any = None  # `Finish.opaque`, on its way back to the model that sent it.


class Prompt(Struct, frozen=True, kw_only=True):
    """One system text, then turns that strictly alternate, from a user turn to a user turn."""

    system: str = ""
    turns: tuple[Turn, ...]
    # Private or passing text. It ends the last user turn, after any cache marker, and the next
    # prompt will not repeat it.
    tail: str = ""
    steps: tuple[ToolStep, ...] = ()  # This reply's tool calls so far. They follow the tail.
    prefill: str = ""  # How the reply starts, for models that can be told.
    sections: Mapping[str, int] = {}  # Estimated tokens, by section.

    @property
    def tokens(self) -> int:
        return sum(self.sections.values())

    def __str__(self) -> str:
        results = (result.text for step in self.steps for result in step.results)
        parts = (self.system, *(turn.text for turn in self.turns), self.tail, *results)
        return "\n\n".join(part for part in parts if part)
