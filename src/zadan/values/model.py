"""The seam between the engine and a language model."""

from collections.abc import AsyncGenerator
from typing import Any, Literal, Protocol

from msgspec import Struct
from msgspec.structs import asdict, replace

from zadan.values.errors import InvalidInput
from zadan.values.events import Notice, Report
from zadan.values.messages import Usage
from zadan.values.prompt import Prompt, ToolCall
from zadan.values.tools import ToolSpec


class Sampling(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How a model chooses its words. None leaves a setting to the model; zero is a value."""

    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    stop: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise InvalidInput(f"temperature is {self.temperature}. Use a number from 0 to 2.")
        if self.top_p is not None and not 0 <= self.top_p <= 1:
            raise InvalidInput(f"top_p is {self.top_p}. Use a number from 0 to 1.")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise InvalidInput(f"max_tokens is {self.max_tokens}. Use 1 or more.")

    def over(self, base: Sampling) -> Sampling:
        """Take from `base` whatever is not set here."""
        return replace(base, **{name: value for name, value in asdict(self).items() if value is not None})


class Request(Struct, frozen=True):
    prompt: Prompt
    sampling: Sampling = Sampling()
    tools: tuple[ToolSpec, ...] = ()
    words_only: bool = False  # The tools stay declared, but may not be called any more.
    schema: dict[str, Any] | None = None  # Asks for JSON that fits this schema.
    background: bool = False  # Nobody is waiting for it, so it gives way to replies.
    cache_key: str = ""  # Names the room, for a model that saves what it has read.


class Restart(Struct, frozen=True):
    """The stream broke and is being tried again, so the text so far is void."""


class Finish(Struct, frozen=True):
    """The last item of every stream that ended properly."""

    reason: Literal["stop", "length", "refusal"] = "stop"
    usage: Usage | None = None
    calls: tuple[ToolCall, ...] = ()
    opaque: Any = None  # Signatures and the like, which the server wants back with the results.


Chunk = str | Restart | Notice | Finish
"""A string is a piece of the answer, never of the model's reasoning."""


class Abilities(Struct, frozen=True, kw_only=True):
    window: int | None = None  # Tokens of prompt and reply together, where known.
    calls_tools: bool = True  # If not, tools are chosen in a separate, schema-constrained step.
    sees: bool = False


class Model(Protocol):
    spec: str
    """Its name as the user writes it, such as "ollama:qwen3"."""

    abilities: Abilities
    """The best that is known without asking anyone. `prepare` may improve on it."""

    async def prepare(self, report: Report) -> None:
        """Download, load or look up what `stream` needs. Once done, this returns at once."""

    def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        """Yield the answer and then a `Finish`, or raise `ModelError`. Closing it stops the model."""
