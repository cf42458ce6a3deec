"""The seam between the engine and the things that characters can do."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from msgspec import Struct

Answer = Literal["once", "always", "no"]
"""What the person says to a tool that asks first."""


class ToolSpec(Struct, frozen=True):
    """A tool as a model sees it."""

    name: str
    description: str
    parameters: dict[str, Any]  # A JSON schema of an object.


class Traits(Struct, frozen=True, kw_only=True):
    """How far a tool is trusted. The defaults suit a function that zadan knows nothing about."""

    changes: bool = False  # It asks first, and runs once however often a reply repeats the call.
    outside: bool = True  # Its result may hold text written by strangers.
    # What the model can make it send to an address of the model's choosing.
    sends: Literal["nothing", "url", "anything"] = "anything"
    seconds: float = 30
    quotes_dates: bool = False  # Its `when` is meant to be the person's own words.


class ToolOutput(Struct, frozen=True):
    text: str
    sources: tuple[str, ...] = ()


class Job(Struct, frozen=True):
    """A call whose arguments are valid. Nothing has happened yet."""

    run: Callable[[], Awaitable[ToolOutput]]
    preview: Callable[[], Awaitable[ToolOutput]] | None = None  # Says what `run` would do.


class Tool(Struct, frozen=True):
    spec: ToolSpec
    bind: Callable[[dict[str, Any]], Job]  # Raises `ToolError` for arguments that don't fit.
    traits: Traits = Traits()
