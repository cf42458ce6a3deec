"""How much of the past a character is sent."""

import re
from typing import Literal, Self

from msgspec import Struct

from zadan.values.errors import InvalidInput


class MemoryMode(Struct, frozen=True):
    kind: Literal["auto", "summary", "buffer", "window"]
    size: int = 0  # For "window": how many messages.

    @classmethod
    def parse(cls, text: str) -> Self:
        kind = text.strip().lower()
        for mode in (cls("auto"), cls("summary"), cls("buffer")):
            if mode.kind == kind:
                return mode
        if window := re.fullmatch(r"window\s*:\s*([1-9][0-9]{0,8})", kind):
            return cls("window", int(window[1]))
        raise InvalidInput(f"{text!r} is not a memory mode. Use auto, summary, buffer or window:14.")

    @property
    def summarises(self) -> bool:
        return self.kind in ("auto", "summary")


class Step(Struct, frozen=True, kw_only=True):
    """Where a character's window starts, and what it keeps of the time before.

    It holds on every branch that contains the message `through`. All numbers are message ids.
    """

    through: int = 0  # The last message that has left the window.
    made_at: int = 0  # The head at the time. Lines recalled up to then left the window too.
    summary: str = ""
    summarised: int = 0  # The last message that the summary covers.
