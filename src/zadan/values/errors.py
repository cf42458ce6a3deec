"""Errors that a caller should handle. Each message names the cause and the remedy."""

from collections.abc import Iterable


class ZadanError(Exception):
    """The base of every error that a caller should handle."""


class InvalidInput(ZadanError):
    """An argument, a setting or a file cannot be used as it is."""


class NotFound(ZadanError):
    """A room, a message or a character does not exist."""


class UnknownCharacter(NotFound):
    def __init__(self, name: str, names: Iterable[str]) -> None:
        super().__init__(f"Nobody here is called {name!r}. Choose from {', '.join(names)}.")


class Forbidden(ZadanError):
    """This is for the server's owner, or a room's host, to do."""


class OverLimit(ZadanError):
    """An invited person has reached their rate or their budget, for the next `seconds`."""

    def __init__(self, cause: str, seconds: float) -> None:
        self.seconds = int(seconds) + 1
        wait = f"{self.seconds} seconds" if self.seconds < 120 else f"{self.seconds // 60 + 1} minutes"
        super().__init__(f"{cause} Try again in {wait}, or ask the server's owner for more.")


class StoreError(ZadanError):
    """The database cannot be read or written."""


class LeaseLost(StoreError):
    def __init__(self) -> None:
        super().__init__("This round stalled, and another window took the room over. Send your line again.")


class ModelError(ZadanError):
    """A model cannot be reached or loaded, or refused a request."""


class ContextOverflow(ModelError):
    """The prompt is too long. `window` is the model's context in tokens, if the server said."""

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


class ToolError(ZadanError):
    """A tool could not do its job. The message goes back to the model that called it."""


def how_to_install(extra: str) -> str:
    return f"Install it in zadan's clone: `pip install '.[{extra}]'`, or `uv sync --inexact --extra {extra}`."
