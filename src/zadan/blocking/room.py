"""The room for code that is not async."""

import weakref
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Concatenate, Self, Unpack

from zadan.blocking.loop import LOOP
from zadan.engine.options import CastSource, RoomOptions
from zadan.engine.room import AsyncRoom
from zadan.values.events import Event
from zadan.values.messages import Message, Picture
from zadan.values.prompt import Prompt


class Room:
    """A cast of characters and one stored conversation. `AsyncRoom` documents each method."""

    def __init__(self, name: str, cast: CastSource | None = None, **options: Unpack[RoomOptions]) -> None:
        self._room = AsyncRoom(name, cast, **options)
        self.name = self._room.name
        LOOP.wait(self._room.rounds())
        LOOP.open_rooms.add(self._room)
        weakref.finalize(self, LOOP.close_later, self._room).atexit = False

    def say(self, text: str, *, pictures: Sequence[Picture] = ()) -> list[Message]:
        return LOOP.wait(self._room.say(text, pictures=pictures))

    def whisper(self, name: str, text: str, *, pictures: Sequence[Picture] = ()) -> list[Message]:
        return LOOP.wait(self._room.whisper(name, text, pictures=pictures))

    def stream(self, text: str, *, pictures: Sequence[Picture] = ()) -> Iterator[Event]:
        events = self._room.stream(text, pictures=pictures)
        while event := LOOP.wait(_next(events)):
            yield event

    def retry(self) -> list[Message]:
        return LOOP.wait(self._room.retry())

    def append(
        self,
        author: str,
        text: str,
        *,
        at: datetime | str | None = None,
        audience: Iterable[str] | None = None,
    ) -> Message:
        return LOOP.wait(self._room.append(author, text, at=at, audience=audience))

    def edit(self, id: int | str, text: str) -> Message:
        return LOOP.wait(self._room.edit(id, text))

    def undo(self) -> list[Message]:
        return LOOP.wait(self._room.undo())

    def forget(self, id: int | str) -> None:
        LOOP.wait(self._room.forget(id))

    def messages(self) -> list[Message]:
        return LOOP.wait(self._room.messages())

    def prompt(self, name: str, text: str | None = None) -> Prompt:
        return LOOP.wait(self._room.prompt(name, text))

    def run[**P, T](
        self, feature: Callable[Concatenate[AsyncRoom, P], Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Call one of the functions that take a room: `room.run(zadan.remember, "I am vegetarian.")`."""
        return LOOP.wait(feature(self._room, *args, **kwargs))

    def close(self, patience: float | None = None) -> None:
        LOOP.wait(self._room.close(patience))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.close(0 if kind else None)


async def _next(events: AsyncGenerator[Event]) -> Event | None:
    return await anext(events, None)
