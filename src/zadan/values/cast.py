"""Who is in a room."""

import unicodedata
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import force_setattr

from zadan.values.errors import InvalidInput, UnknownCharacter
from zadan.values.lore import Lorebook
from zadan.values.model import Sampling
from zadan.values.template import Template

OWNER = "@owner"
"""The id of the person whose computer this is. Inside a room, it is the id of that room's host."""

GUEST = "@guest/"
"""Inside a room, a guest's id is this and then their account's."""

MAX_CHARACTERS = 100
MAX_NAME_LENGTH = 100

Policy = Literal["natural", "all", "round-robin", "model"]


def fold(name: str) -> str:
    """Reduce a name to the form in which two spellings of it compare equal."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def checked_name(name: str) -> str:
    """Return `name` without outer spaces, if it can label a line of chat."""
    if not isinstance(name, str):
        raise InvalidInput(f"{name!r} can't be a name. Give a string.")
    name = name.strip()
    has_control = any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name)
    if not 0 < len(name) <= MAX_NAME_LENGTH or has_control:
        raise InvalidInput(
            f"{name[:MAX_NAME_LENGTH]!r} can't be a name. Use one line of 1 to {MAX_NAME_LENGTH} characters."
        )
    return name


class _Named(Struct, frozen=True, omit_defaults=True):
    name: str
    persona: str = ""


class Character(_Named, frozen=True, kw_only=True, omit_defaults=True):
    """An AI member of the chat. The whole cast knows its `persona`; only it knows its `secret`."""

    aliases: Sequence[str] = ()
    secret: str | None = None
    instructions: str = ""  # Written to this character alone, in the second person.
    greetings: Sequence[str] = ()  # The first opens a new room; the rest are its alternatives.
    age: int | None = None
    color: str | None = None  # A terminal colour's name, such as "bright_green", or "#rrggbb".
    avatar: str | None = None  # An emoji, or a small picture as a `data:` URL.
    voice: str | None = None
    model: Any = None  # "provider:name", or an object that follows the `Model` protocol.
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    memory: str | None = None
    min_recent: int = 0  # Messages that stay word for word when the window steps, if they fit.
    tools: Sequence[Any] = ()  # Typed functions, or the names of tools.
    lore: Lorebook | None = None
    template: Template | None = None  # A prompt skill that replaces zadan's own layout.
    card: dict[str, Any] | None = None  # The card that it came from, so that an export loses nothing.
    id: str = ""  # Stays the same through a rename. It starts as the name.

    def __post_init__(self) -> None:
        force_setattr(self, "name", checked_name(self.name))
        force_setattr(self, "id", self.id or self.name)
        force_setattr(self, "persona", self.persona or "")
        force_setattr(self, "aliases", tuple(map(checked_name, _several(self.aliases))))
        force_setattr(self, "greetings", _several(self.greetings))
        force_setattr(self, "tools", _several(self.tools))
        if self.id.startswith(GUEST):
            raise InvalidInput(f"{self.id!r} is a person's id. Give the character another name.")
        _ = self.sampling  # Building it checks the ranges.

    def __str__(self) -> str:
        return self.name  # So a character will do wherever a name is asked for.

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)

    @property
    def sampling(self) -> Sampling:
        return Sampling(temperature=self.temperature, top_p=self.top_p, max_tokens=self.max_tokens)


class Person(Struct, frozen=True, omit_defaults=True):
    """A human member of the chat."""

    name: str = "User"
    about: str = ""
    age: int | None = None
    id: str = OWNER

    def __post_init__(self) -> None:
        force_setattr(self, "name", checked_name(self.name))


class Guest(Person, frozen=True, omit_defaults=True):
    """A person whom the host has brought in."""

    room: str = ""  # What the room is called among their own.


class Cast(Struct, frozen=True, omit_defaults=True):
    """The characters of a room, the scene, and how they take turns."""

    characters: Sequence[Character]
    user: Person = field(default_factory=Person)
    title: str = ""
    scene: str = ""
    language: str | None = None  # A code such as "ja". Without it they answer in the person's language.
    policy: Policy = "natural"  # Who answers a line that names nobody.
    handoffs: int = 3  # Extra replies a round may have because one character asked another.
    memory: str | None = None
    practice: str | None = None
    level: str | None = None
    lore: Lorebook | None = None  # Known to every character.
    guests: tuple[Guest, ...] = ()

    def __post_init__(self) -> None:
        force_setattr(self, "characters", tuple(self.characters))
        if not 0 < len(self.characters) <= MAX_CHARACTERS:
            raise InvalidInput(
                f"The cast has {len(self.characters)} characters. Give it 1 to {MAX_CHARACTERS}."
            )
        if self.handoffs < 0:
            raise InvalidInput(f"handoffs is {self.handoffs}. Use 0 or more.")
        _refuse_twins([*self.people, *self.characters])

    @property
    def people(self) -> tuple[Person, ...]:
        return (self.user, *self.guests)

    def named(self, name: str) -> Character:
        """Find a character by its name or an alias, in any letter case."""
        if character := self.find(name):
            return character
        raise UnknownCharacter(name, (character.name for character in self.characters))

    def find(self, name: str) -> Character | None:
        wanted = fold(str(name)).removeprefix("@")
        return next((each for each in self.characters if wanted in map(fold, each.names)), None)


def _several(values: Any) -> tuple[Any, ...]:
    # A lone string is a sequence too, and would otherwise become one entry per letter.
    return (values,) if isinstance(values, str) or callable(values) else tuple(values or ())


def _refuse_twins(members: Sequence[Person | Character]) -> None:
    taken: set[str] = set()
    for member in members:
        names = member.names if isinstance(member, Character) else (member.name,)
        if twin := next((name for name in names if fold(name) in taken), None):
            raise InvalidInput(f"Two members of the cast are called {twin!r}. Give each a name of its own.")
        taken.update(map(fold, names))
    ids = [member.id for member in members]
    if twin := next((each for each in ids if ids.count(each) > 1), None):
        raise InvalidInput(f"Two members of the cast have the id {twin!r}. Give each an id of its own.")
