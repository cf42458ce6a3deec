"""One event loop on a thread of its own. It works beside any loop of the caller's, as in a notebook."""

import asyncio
import atexit
import threading
from collections.abc import Awaitable
from concurrent.futures import Future

from zadan.engine.room import AsyncRoom


class _LoopThread:
    def __init__(self) -> None:
        self.open_rooms: set[AsyncRoom] = set()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None

    def wait[T](self, work: Awaitable[T]) -> T:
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


LOOP = _LoopThread()
