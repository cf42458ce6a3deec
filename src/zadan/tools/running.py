"""Running code that zadan did not write, which may block, hang or try to exit."""

import asyncio
import concurrent.futures
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from zadan.values.errors import ToolError, ZadanError


async def in_thread[T](work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but on a daemon thread: a hung one fills no pool and delays no exit."""
    future: concurrent.futures.Future[T] = concurrent.futures.Future()

    def run() -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(work())
        except StopIteration as error:  # No asyncio future can hold this one.
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return await asyncio.wrap_future(future)


async def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a plain or an async function without blocking the event loop."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    result = await in_thread(lambda: function(*args, **kwargs))
    return await result if inspect.isawaitable(result) else result


async def within[T](seconds: float, work: Callable[[], Awaitable[T]]) -> T:
    """Return what `work` does in time. Every other ending is a `ToolError`."""
    # A task of its own, so that work which ignores being cancelled holds nobody up.
    task = asyncio.create_task(_outcome(work))
    try:
        await asyncio.wait([task], timeout=seconds)
    finally:
        late = task.cancel()
    if late:
        raise ToolError(f"No result came within {seconds:g} seconds. The call may still take effect.")
    if isinstance(outcome := task.result(), ToolError):
        raise outcome
    return outcome


async def _outcome[T](work: Callable[[], Awaitable[T]]) -> T | ToolError:
    try:
        return await work()
    except BaseException as error:  # Even SystemExit, which would otherwise stop the event loop.
        return ToolError(describe(error))


def describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ZadanError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")
