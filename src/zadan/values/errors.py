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
