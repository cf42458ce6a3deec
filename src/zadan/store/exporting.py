"""Reading a room of any size, a page at a time."""

from collections import defaultdict
from collections.abc import Iterator

from zadan.store import messages
from zadan.store.database import Sql, marks
from zadan.values.memory import Step
from zadan.values.messages import Message
from zadan.values.transcript import Entry, Summary

_PAGE = 200


def every_branch(sql: Sql, room: int) -> Iterator[Entry]:
    """Read all of a room's messages, oldest first."""
    last = 0
    while page := messages.select(sql, room, f"id > ? ORDER BY id LIMIT {_PAGE}", (last,)):
        query = "SELECT id, position FROM messages WHERE room = ? AND id > ? AND id <= ?"
        positions = dict(sql.execute(query, (room, last, page[-1].id)))
        yield from (Entry(message, positions[message.id] is not None) for message in page)
        last = page[-1].id


def current_branch(sql: Sql, room: int) -> Iterator[Entry]:
    """Read the current branch, with each message among its alternatives."""
    last: int | None = 0
    while page := messages.select(sql, room, f"position > ? ORDER BY position LIMIT {_PAGE}", (last,)):
        others = _alternatives(sql, room, page)
        for message in page:
            for each in sorted([message, *others[message.parent]], key=lambda each: each.id):
                yield Entry(each, each is message)
        last = messages.position_of(sql, room, page[-1].id)


def summaries(sql: Sql, room: int) -> tuple[Summary, ...]:
    rows = sql.execute(
        "SELECT reader, track, through, made_at, summary, summarised FROM steps"
        " WHERE room = ? ORDER BY reader, track, through",
        (room,),
    )
    return tuple(
        Summary(reader, track, Step(through=end, made_at=at, summary=text, summarised=done))
        for reader, track, end, at, text, done in rows
    )


def _alternatives(sql: Sql, room: int, page: list[Message]) -> dict[int | None, list[Message]]:
    parents = [message.parent for message in page if message.parent]
    found = messages.select(sql, room, f"position IS NULL AND parent IN ({marks(parents)})", parents)
    if page[0].parent is None:
        found += messages.select(sql, room, "position IS NULL AND parent IS NULL")
    by_parent = defaultdict(list)
    for message in found:
        by_parent[message.parent].append(message)
    return by_parent
