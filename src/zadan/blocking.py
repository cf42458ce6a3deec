"""The room for code that is not async. Every call goes to one event loop on a thread of its own."""

import asyncio
import atexit
import functools
import threading
import weakref
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from datetime import datetime
from typing import Concatenate, ParamSpec, Self, TypeVar, Unpack

from zadan.engine.options import CastSource, RoomOptions
from zadan.engine.room import SUMMARY_PATIENCE_SECONDS, AsyncRoom
from zadan.features.skills import run_skill_async
from zadan.values.events import Event
from zadan.values.messages import Message, Picture
from zadan.values.prompt import Prompt

P = ParamSpec("P")
T = TypeVar("T")


class Room:
    """A cast of characters and one stored conversation. `AsyncRoom` documents each method."""

    def __init__(self, name: str, cast: CastSource | None = None, **options: Unpack[RoomOptions]) -> None:
        self._room = AsyncRoom(name, cast, **options)
        self.name = self._room.name
        _LOOP.wait(self._room.rounds())
        _LOOP.open_rooms.add(self._room)
        weakref.finalize(self, _LOOP.close_later, self._room).atexit = False

    def say(self, text: str, *, pictures: Sequence[Picture] = ()) -> list[Message]:
        return _LOOP.wait(self._room.say(text, pictures=pictures))

    def whisper(self, name: str, text: str, *, pictures: Sequence[Picture] = ()) -> list[Message]:
        return _LOOP.wait(self._room.whisper(name, text, pictures=pictures))

    def stream(self, text: str, *, pictures: Sequence[Picture] = ()) -> Iterator[Event]:
        events = self._room.stream(text, pictures=pictures)
        while event := _LOOP.wait(_next(events)):
            yield event

    def retry(self) -> list[Message]:
        return _LOOP.wait(self._room.retry())

    def append(
        self,
        author: str,
        text: str,
        *,
        at: datetime | str | None = None,
        audience: Iterable[str] | None = None,
    ) -> Message:
        return _LOOP.wait(self._room.append(author, text, at=at, audience=audience))

    def edit(self, id: int | str, text: str) -> Message:
        return _LOOP.wait(self._room.edit(id, text))

    def undo(self) -> list[Message]:
        return _LOOP.wait(self._room.undo())

    def forget(self, id: int | str) -> None:
        _LOOP.wait(self._room.forget(id))

    def messages(self) -> list[Message]:
        return _LOOP.wait(self._room.messages())

    def prompt(self, name: str, text: str | None = None) -> Prompt:
        return _LOOP.wait(self._room.prompt(name, text))

    def run(
        self, feature: Callable[Concatenate[AsyncRoom, P], Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Call one of the functions that take a room: `room.run(zadan.remember, "I am vegetarian.")`."""
        return _LOOP.wait(feature(self._room, *args, **kwargs))

    def close(self, patience: float = SUMMARY_PATIENCE_SECONDS) -> None:
        _LOOP.wait(self._room.close(patience))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.close(0 if kind else SUMMARY_PATIENCE_SECONDS)


class _LoopThread:
    def __init__(self) -> None:
        self.open_rooms: set[AsyncRoom] = set()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None

    def wait(self, work: Awaitable[T]) -> T:
        """Run `work` on the loop. Ctrl-C cancels it, and lets it tidy up before reaching the caller."""
        loop = self._running_loop()
        if threading.current_thread() is self._thread:
            raise RuntimeError("A Room can't be used from an async tool or a callback. Use AsyncRoom there.")
        done: Future[asyncio.Future[T]] = Future()
        tasks: list[asyncio.Future[T]] = []

        def start() -> None:
            tasks.append(asyncio.ensure_future(work))
            tasks[0].add_done_callback(done.set_result)

        loop.call_soon_threadsafe(start)
        try:
            finished = done.result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(lambda: tasks[0].cancel())
            done.result()
            raise
        return finished.result()

    def close_later(self, room: AsyncRoom) -> None:
        """Close a room that its caller has dropped."""
        if not self._loop.is_closed():
            closing = asyncio.run_coroutine_threadsafe(room.close(), self._loop)
            closing.add_done_callback(lambda _: self.open_rooms.discard(room))

    def _running_loop(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if not (self._thread and self._thread.is_alive()):  # It is also gone after a fork.
                self._loop = asyncio.new_event_loop()
                self._stop = self._loop.create_future()
                self._thread = threading.Thread(target=self._serve, name="zadan", daemon=True)
                self._thread.start()
                atexit.register(self._shut_down, self._thread)
            return self._loop

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._until_exit())

    async def _until_exit(self) -> None:
        await self._stop
        await asyncio.gather(*(room.close() for room in list(self.open_rooms)), return_exceptions=True)

    def _shut_down(self, thread: threading.Thread) -> None:
        if thread.is_alive():
            self._loop.call_soon_threadsafe(self._stop.set_result, None)
            thread.join()


def _blocking(function: Callable[P, Awaitable[T]]) -> Callable[P, T]:
    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        return _LOOP.wait(function(*args, **kwargs))

    return run


async def _next(events: AsyncGenerator[Event, None]) -> Event | None:
    return await anext(events, None)


_LOOP = _LoopThread()
run_skill = _blocking(run_skill_async)
