"""Reading a room as the person who is acting may. In a room that was never shared, that is all of it."""

from collections.abc import Iterable

from zadan.decisions import sharing
from zadan.engine import acting
from zadan.store import messages
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import OWNER
from zadan.values.errors import Forbidden
from zadan.values.messages import Message


def viewer(room: Snapshot) -> str | None:
    return acting.seat(room) if room.setup.was_shared else None


def seen(room: Snapshot, lines: Iterable[Message]) -> list[Message]:
    return sharing.seen(who, lines) if (who := viewer(room)) else list(lines)


def get(sql: Sql, room: Snapshot, message_id: int) -> Message:
    if found := seen(room, [messages.get(sql, room.id, message_id)]):
        return found[0]
    raise messages.no_such_message(message_id)


def page(sql: Sql, room: Snapshot, limit: int, before: int | None = None) -> list[Message]:
    return seen(room, messages.page(sql, room.id, limit, before, viewer(room)))


def page_from(sql: Sql, room: Snapshot, limit: int, first: int) -> list[Message]:
    return seen(room, messages.page_from(sql, room.id, limit, get(sql, room, first).id, viewer(room)))


def alternatives(sql: Sql, room: Snapshot, message: Message) -> list[Message]:
    return seen(room, messages.alternatives(sql, room.id, message))


def has_seen_all(sql: Sql, room: Snapshot, character: str, through: int) -> bool:
    """Tell whether the actor witnessed all that a character did up to a message, as a summary may hold."""
    if (who := viewer(room)) is None:
        return True
    missed = messages.heard_by(sql, room.id, character) - messages.heard_by(sql, room.id, who)
    return not messages.any_heard(sql, room.id, missed, through)


def require_may_erase(room: Snapshot, line: Message) -> None:
    """A guest's own lines are theirs, and so are the answers to their whispers."""
    if line.author_id != acting.seat(room) and not (line.whisper and OWNER not in (line.audience or {OWNER})):
        acting.require_host(room)


def require_may_rewind(sql: Sql, room: Snapshot, line: Message) -> None:
    """A guest may go back to a line of their own, if that takes back nobody else's."""
    if acting.seat(room) != OWNER and messages.last_persons_line(sql, room.id) != (
        line.id,
        acting.seat(room),
    ):
        raise Forbidden(
            "In somebody else's room, you can change only your own line, until another person speaks."
        )


def require_own_round(sql: Sql, room: Snapshot) -> None:
    """The last round is the host's to stop or redo, and the guest's whose line began it."""
    if acting.seat(room) not in (OWNER, messages.last_persons_line(sql, room.id)[1]):
        acting.require_host(room)
