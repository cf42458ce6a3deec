"""A round waits for its tools, so a tool that waited for the round's own room would wait for ever."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from zadan.values.errors import InvalidInput

if TYPE_CHECKING:
    from zadan.engine.state import RoomState

# Threads and tasks inherit it. Each list is emptied when its call ends, which frees those that outlive it.
_callers: ContextVar[tuple[list[RoomState], ...]] = ContextVar("callers", default=())


@contextmanager
def called_by(state: RoomState) -> Iterator[None]:
    """Mark the user's code that runs inside as something that this room's round waits for."""
    caller = [state]
    with _callers.set((*_callers.get(), caller)):
        try:
            yield
        finally:
            caller.clear()


def refuse_reentry(state: RoomState) -> None:
    """Raise if waiting for this room's round would mean waiting for oneself."""
    for caller in _callers.get():
        if any(each is state or (each.cache_key and each.cache_key == state.cache_key) for each in caller):
            raise InvalidInput(
                "A tool or a consent callback can't add or change messages in its own room, whose reply is "
                "waiting for it. Return the text instead, or make the change after the round."
            )
