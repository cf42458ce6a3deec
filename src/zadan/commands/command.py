"""What a slash command is, and how it reads its argument."""

import itertools
import re
from collections.abc import Awaitable, Callable
from typing import Literal

from msgspec import Struct

from zadan.engine import acting
from zadan.engine.room import AsyncRoom
from zadan.features.presence import setup_of
from zadan.values.cast import MAX_NAME_LENGTH, Cast, Character, Person
from zadan.values.errors import InvalidInput, UnknownCharacter
from zadan.values.messages import Picture

_AROUND_A_NAME = "\"'“”「」:：,，、"


class Outcome(Struct, frozen=True):
    text: str = ""  # Plain text to show.
    room: str | None = None  # The room to move to.


class Command(Struct, frozen=True):
    name: str  # Without the slash.
    arguments: str
    help: str
    run: Callable[[Call], Awaitable[Outcome | str | None]]
    completes: Literal["nothing", "character", "command"] = "nothing"
    words: tuple[str, ...] = ()  # Fixed words that its argument also completes to.

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.arguments}".rstrip()


class Call(Struct, frozen=True):
    """One use of a command."""

    command: Command
    room: AsyncRoom
    argument: str
    pictures: tuple[Picture, ...] = ()
    key: str | None = None

    def misuse(self) -> InvalidInput:
        return InvalidInput(f"Write it as {self.command.usage}{'' if self.command.arguments else ', alone'}")

    def required(self) -> str:
        if not self.argument:
            raise self.misuse()
        return self.argument

    async def cast(self) -> Cast:
        return (await setup_of(self.room)).cast

    async def person(self) -> Person:
        return acting.person_in((await self.room.state()).snapshot)

    async def name(self) -> str:
        """Read the whole argument as one character's name."""
        return (await self.cast()).named(_bare(self.required())).name


def split_name(cast: Cast, text: str) -> tuple[Character, str]:
    """Take the longest name, of however many words, off the front of `text`."""
    ends = [word.end() for word in itertools.islice(re.finditer(r"\S+", text), MAX_NAME_LENGTH // 2)]
    for end in reversed(ends):
        if character := cast.find(text[:end]) or cast.find(_bare(text[:end])):
            return character, text[end:].strip()
    raise UnknownCharacter(first_word(text)[0][:MAX_NAME_LENGTH], (each.name for each in cast.characters))


def first_word(text: str) -> tuple[str, str]:
    word, rest, *_ = *text.split(maxsplit=1), "", ""
    return word, rest


def _bare(name: str) -> str:
    return " ".join(name.split()).strip(_AROUND_A_NAME)
