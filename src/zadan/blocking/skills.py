"""Running a prompt skill from code that is not async."""

import functools
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

from zadan.blocking.loop import LOOP
from zadan.features.skills import run_skill_async

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(function: Callable[P, Awaitable[T]]) -> Callable[P, T]:
    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        return LOOP.wait(function(*args, **kwargs))

    return run


run_skill = _blocking(run_skill_async)
