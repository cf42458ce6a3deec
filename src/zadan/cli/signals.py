"""Leaving in good order when the system says so, or the terminal's window is closed."""

import asyncio
import signal
from collections.abc import Iterator
from contextlib import contextmanager

import click

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]  # Windows has no SIGHUP.


@contextmanager
def cancelled_by_signals() -> Iterator[None]:
    """Let a signal cancel the current task, as Ctrl-C does, and then exit with the shell's usual status."""
    task, loop = asyncio.current_task(), asyncio.get_running_loop()
    received: list[int] = []

    def cancel(number: int, frame: object) -> None:
        if task and not received:  # A second one would cut off the saving of the reply.
            loop.call_soon_threadsafe(task.cancel)
        received.append(number)

    taken = [each for each in _SIGNALS if signal.getsignal(each) == signal.SIG_DFL]  # Not under nohup.
    for each in taken:
        signal.signal(each, cancel)
    try:
        yield
    except asyncio.CancelledError, OSError:  # A terminal that has gone can't be written to.
        if not received:
            raise
        raise click.exceptions.Exit(128 + received[0]) from None
    finally:
        for each in () if received else taken:
            signal.signal(each, signal.SIG_DFL)
