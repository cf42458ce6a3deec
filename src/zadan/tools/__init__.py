"""What characters can do. A module here is imported only once a room uses its tool."""

from collections.abc import Callable
from typing import Any

from zadan.values.tools import Traits


def tool[Function: Callable[..., Any]](
    *, changes: bool = False, seconds: float = Traits().seconds
) -> Callable[[Function], Function]:
    """Say that a function changes something, and so must ask first, or that it needs more time."""

    def mark(function: Function) -> Function:
        function.zadan_traits = Traits(changes=changes, seconds=seconds)  # type: ignore[attr-defined]
        return function

    return mark
