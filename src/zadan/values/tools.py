"""The seam between the engine and the things that characters can do."""

from typing import Any

from msgspec import Struct


class ToolSpec(Struct, frozen=True):
    """A tool as a model sees it."""

    name: str
    description: str
    parameters: dict[str, Any]  # A JSON schema of an object.
