"""Running a prompt skill from code that is not async."""

import functools
from collections.abc import Awaitable, Callable

from zadan.blocking.loop import LOOP
from zadan.features.skills import run_skill_async


def _blocking[**P, T](function: Callable[P, Awaitable[T]]) -> Callable[P, T]:
    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        return LOOP.wait(function(*args, **kwargs))

    return run


run_skill = _blocking(run_skill_async)
