"""Background facts that enter a prompt when the talk touches on them."""

from msgspec import Struct


class LoreEntry(Struct, frozen=True, omit_defaults=True):
    content: str
    keys: tuple[str, ...] = ()


class Lorebook(Struct, frozen=True, omit_defaults=True):
    entries: tuple[LoreEntry, ...] = ()
