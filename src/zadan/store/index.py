"""Keeping the term table in step with a room's current branch."""

from collections.abc import Iterator

from zadan.decisions.terms import terms
from zadan.store.database import Sql

_BATCH = 500
_Entry = tuple[str, int, int]  # A term, a position and an audience.


def catch_up(sql: Sql, room: int) -> None:
    """Index the branch's messages that are not indexed yet."""
    indexed, head = extent(sql, room)
    for entries in _batches(sql, room, indexed, head):
        sql.executemany(
            "INSERT INTO terms VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            ((room, *entry) for entry in entries),
        )
    sql.execute("UPDATE rooms SET indexed = ? WHERE id = ?", (head, room))


def drop_after(sql: Sql, room: int, position: int) -> None:
    """Un-index what follows a position, before it leaves the branch."""
    indexed, _ = extent(sql, room)
    if indexed > position:
        _drop_between(sql, room, position, indexed)
        sql.execute("UPDATE rooms SET indexed = ? WHERE id = ?", (position, room))


def drop(sql: Sql, room: int, position: int) -> None:
    """Un-index one message, before it is erased."""
    _drop_between(sql, room, position - 1, position)


def extent(sql: Sql, room: int) -> tuple[int, int]:
    """Give the position up to which the branch is indexed, and the position at which it ends."""
    [(indexed, head)] = sql.execute("SELECT indexed, position FROM rooms WHERE id = ?", (room,))
    return indexed, head


def _drop_between(sql: Sql, room: int, after: int, through: int) -> None:
    # Working the terms out again saves a second index, by position, that every insert would pay for.
    for entries in _batches(sql, room, after, through):
        sql.executemany(
            "DELETE FROM terms WHERE room = ? AND term = ? AND position = ?",
            ((room, term, position) for term, position, _ in entries),
        )


def _batches(sql: Sql, room: int, after: int, through: int) -> Iterator[list[_Entry]]:
    """Give the entries of a stretch of the branch in the table's order, so each page is written once."""
    for start in range(after, through, _BATCH):
        rows = sql.execute(
            "SELECT text, position, audience FROM messages WHERE room = ? AND position > ? AND position <= ?",
            (room, start, min(start + _BATCH, through)),
        )
        yield sorted((term, position, audience) for text, position, audience in rows for term in terms(text))
