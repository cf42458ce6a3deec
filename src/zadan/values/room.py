"""What a room remembers about itself, apart from its messages."""

from datetime import datetime

from msgspec import Struct

from zadan.values.cast import Cast, Character
from zadan.values.messages import Audience
from zadan.values.model import Sampling


class Note(Struct, frozen=True):
    """Something that the person pinned, so that it is in every prompt of those who heard it."""

    text: str
    audience: Audience = None


class Scene(Struct, frozen=True, kw_only=True):
    """A situation to act out, written in the language that is practised."""

    name: str
    title: str
    setting: str
    goals: tuple[str, ...]


class Practice(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The language that the person is learning here. Languages are codes, such as "ja"."""

    language: str
    level: str  # "A1" to "C2".
    native: str  # The language of explanations.
    scene: Scene | None = None
    coach: str | None = None  # The coach's own model, or "off".


class Setup(Struct, frozen=True, kw_only=True, omit_defaults=True):
    cast: Cast
    model: str | None = None
    context: int | None = None
    memory: str | None = None
    sampling: Sampling = Sampling()
    timezone: str | None = None
    tools: tuple[str, ...] = ()  # Given to the whole cast by the user.
    calendars: tuple[str, ...] = ()
    agreed: frozenset[str] = frozenset()  # Tools that the user has let this cast have.
    allowed: frozenset[str] = frozenset()  # Tools that the user said may always run.
    muted: frozenset[str] = frozenset()  # They listen, and do not speak.
    away: frozenset[str] = frozenset()  # They neither listen nor speak.
    roaming: frozenset[str] = frozenset()  # They remember the person's other rooms.
    notes: tuple[Note, ...] = ()
    practice: Practice | None = None
    windows: dict[str, int] = {}  # By model: the context that its refusals have shown it to have.
    was_shared: bool = False  # It has had a guest, so it may hold lines that its host did not witness.

    @property
    def present(self) -> list[Character]:
        return [character for character in self.cast.characters if character.id not in self.away]

    @property
    def audience(self) -> frozenset[str]:
        """Who hears a line that is said aloud now."""
        return frozenset([each.id for each in self.cast.people] + [each.id for each in self.present])


class RoomInfo(Struct, frozen=True):
    """A row in a list of rooms."""

    name: str
    characters: tuple[str, ...]
    model: str | None
    length: int
    updated: datetime
