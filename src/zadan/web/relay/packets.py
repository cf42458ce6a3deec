"""What servers tell each other. A room goes by its id, and a round by its lease's fencing number."""

from msgspec import Struct

from zadan.values.events import Event
from zadan.values.tools import Answer


class Watching(Struct, tag=True):
    """These are all the rooms that have readers at the sender. It is also the sender's heartbeat."""

    rooms: set[int]


class Watch(Struct, tag=True):
    """A room has gained its first reader at the sender."""

    room: int


class SoFar(Struct, tag=True):
    """How a round stands. `News` of it follows."""

    room: int
    fence: int
    last_id: int  # The newest message that has been announced.
    events: list[Event]  # They rebuild what is in progress.
    after: int | None = None  # For a round that has only just begun: the room's version before it.
    to: str | None = None  # The one server that lacks it.


class News(Struct, tag=True):
    room: int
    fence: int | None  # None between rounds.
    version: int
    event: Event


class Order(Struct, tag=True):
    """To whoever plays this round: give a question its answer, or with neither, stop."""

    ticket: str
    room: int
    fence: int
    decision: tuple[str, Answer] | None


class Obeyed(Struct, tag=True):
    ticket: str
    refusal: str | None


Item = Watching | Watch | SoFar | News | Order | Obeyed


class Packet(Struct):
    sender: str  # New for each connection, since whatever was sent between two of them is lost.
    items: list[Item]
