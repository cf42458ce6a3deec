"""A chat prompt that somebody else wrote, with gaps for the history and the newest line."""

from msgspec import Struct


class ChatTemplate(Struct, frozen=True, omit_defaults=True):
    source: str
