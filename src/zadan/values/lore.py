"""Background facts that enter a prompt when the talk touches on them."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

Logic = Literal["any", "not all", "none", "all"]


class LoreEntry(Struct, frozen=True, omit_defaults=True):
    content: str
    keys: tuple[str, ...] = ()  # Words, phrases, or patterns written as /pattern/flags.
    secondary_keys: tuple[str, ...] = ()
    logic: Logic = "any"  # How many of the secondary keys must be there too.
    constant: bool = False  # It needs no key.
    case_sensitive: bool = False
    whole_words: bool = True
    depth: int = 2  # How many of the newest lines are scanned.
    order: float = 100  # Lower is placed earlier.
    priority: float | None = None  # Over budget, the lowest is dropped. Without it, `order` decides.
    probability: float = 100
    group: str = ""  # Only one entry of a group is used at a time.
    by_talk: bool = True  # The lines of the chat can trigger it.
    by_lore: bool = True  # Other entries can trigger it.
    triggers_lore: bool = True
    hidden_keys: str = ""  # Text that triggers other entries and is never sent.
    sticky: int = 0  # Messages for which it stays on,
    cooldown: int = 0  # and for which it then rests.
    delay: int = 0  # It waits until the chat has this many messages.


class Lorebook(Struct, frozen=True, omit_defaults=True, weakref=True):
    entries: tuple[LoreEntry, ...] = ()
    token_budget: int | None = None


def merged(books: Sequence[Lorebook]) -> Lorebook | None:
    if len(books) < 2:
        return books[0] if books else None
    budgets = [book.token_budget or 0 for book in books]
    entries = dict.fromkeys(entry for book in books for entry in book.entries)
    return Lorebook(tuple(entries), sum(budgets) if all(budgets) else None)
