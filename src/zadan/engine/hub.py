"""Numbering a room's events and handing them to whoever is listening."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from zadan.values.events import Event, Notice

Listener = Callable[[Event], None]
"""Called on the event loop, so it must return at once."""

_LOG_LEVELS = {
    "error": logging.ERROR,
    "info": logging.WARNING,
    "limit": logging.INFO,
    "progress": logging.DEBUG,
}


class Hub:
    def __init__(self) -> None:
        self._listeners: tuple[Listener, ...] = ()
        self._count = 0

    def publish(self, event: Event) -> None:
        self._count += 1
        if self._listeners:
            numbered = replace(event, number=self._count)
            for listener in self._listeners:
                listener(numbered)
        elif isinstance(event, Notice):
            # A program that only calls `say` should still hear of a download or a failed speaker.
            logging.getLogger("zadan").log(_LOG_LEVELS[event.kind], "%s", event.text)

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners += (listener,)
        try:
            yield
        finally:
            self._listeners = tuple(each for each in self._listeners if each is not listener)
