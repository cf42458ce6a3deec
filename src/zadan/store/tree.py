"""Changing the message tree: growing it, moving to another branch, and erasing from it."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec

from zadan.store import index, messages, rooms, steps
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.messages import Audience, Message

# Indexing writes to a page for each word. In batches, neighbouring lines share those writes.
INDEX_BATCH = 32


def save(sql: Sql, room: Snapshot, message: Message, request_key: str | None = None) -> None:
    """Add a message after the head, or bring a reply in progress up to date."""
    is_stored = message.id <= room.last_id
    # A save that is repeated after a lost connection must not count its tokens again.
    if message.usage and not (is_stored and messages.get(sql, room.id, message.id).usage):
        rooms.add_usage(sql, room.id, message.usage)
    if is_stored:
        sql.execute(
            "UPDATE messages SET text = ?, status = ?, detail = ? WHERE room = ? AND id = ?",
            (message.text, message.status, messages.encode_detail(message), room.id, message.id),
        )
        return
    if room.position - room.indexed >= INDEX_BATCH:
        index.catch_up(sql, room.id)  # Before adding, because the new message may yet grow.
    insert(sql, room.id, [(message, room.position + 1)], request_key)
    _set_head(sql, room.id, message.id, room.position + 1)


def insert(
    sql: Sql, room: int, placed: Sequence[tuple[Message, int | None]], request_key: str | None = None
) -> None:
    """Store messages, each with its position on the branch or None. The head stays where it is."""
    numbers = _audience_numbers(sql, room, {message.audience for message, _ in placed})
    sql.executemany(
        "INSERT INTO messages (room, id, parent, position, author_id, author, audience, at, status,"
        " backlog, request_key, text, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (
                *(room, message.id, message.parent, position, message.author_id, message.author),
                *(numbers[message.audience], message.at.timestamp(), message.status, int(message.backlog)),
                *(request_key, message.text, messages.encode_detail(message)),
            )
            for message, position in placed
        ),
    )
    last_id = max((message.id for message, _ in placed), default=0)
    sql.execute("UPDATE rooms SET last_id = ? WHERE id = ? AND last_id < ?", (last_id, room, last_id))


def greet(sql: Sql, room: Snapshot) -> None:
    """Open a new room with its characters' greetings. Those after the first are its alternatives."""
    placed: list[tuple[Message, int | None]] = []
    head, position, now = None, 0, datetime.now(UTC)
    for character in (each for each in room.setup.cast.characters if each.greetings):
        first, position = len(placed) + 1, position + 1
        for number, text in enumerate(character.greetings, first):
            greeting = Message(
                id=number,
                parent=head,
                author=character.name,
                author_id=character.id,
                text=text,
                at=now,
                audience=room.setup.audience,
            )
            placed.append((greeting, position if number == first else None))
        head = first
    insert(sql, room.id, placed)
    _set_head(sql, room.id, head, position)


def move_head(sql: Sql, room: int, head: int | None) -> None:
    """Make the branch that ends at `head` the current one. The cost is that of what differs."""
    path = []
    fork = head
    while (position := messages.position_of(sql, room, fork)) is None:
        path.append(fork)
        [(fork,)] = sql.execute("SELECT parent FROM messages WHERE room = ? AND id = ?", (room, fork))
    index.drop_after(sql, room, position)
    sql.execute("UPDATE messages SET position = NULL WHERE room = ? AND position > ?", (room, position))
    sql.executemany(
        "UPDATE messages SET position = ? WHERE room = ? AND id = ?",
        [(place, room, each) for place, each in enumerate(reversed(path), position + 1)],
    )
    _set_head(sql, room, head, position + len(path))
    if len(path) >= INDEX_BATCH:
        index.catch_up(sql, room)


def newest_leaf(sql: Sql, room: int, start: int) -> int:
    """Follow the newest replies down from a message that is off the current branch."""
    query = "SELECT max(id) FROM messages WHERE room = ? AND parent = ? AND position IS NULL"
    while child := sql.execute(query, (room, start))[0][0]:
        start = child
    return start


def erase(sql: Sql, room: Snapshot, message: Message) -> None:
    """Remove one message, and every summary that may draw on it. Its replies pass to its parent."""
    if position := messages.position_of(sql, room.id, message.id):
        index.drop(sql, room.id, position)
    if room.head == message.id:
        move_head(sql, room.id, message.parent)
    steps.drop_drawing_on(sql, room.id, message, is_on_branch=position is not None)
    sql.execute("DELETE FROM messages WHERE room = ? AND id = ?", (room.id, message.id))
    sql.execute(
        "UPDATE messages SET parent = ? WHERE room = ? AND id > ? AND parent = ?",
        (message.parent, room.id, message.id, message.id),
    )


def _set_head(sql: Sql, room: int, head: int | None, position: int) -> None:
    sql.execute(
        "UPDATE rooms SET head = ?, position = ?, updated = ? WHERE id = ?",
        (head, position, time.time(), room),
    )


def _audience_numbers(sql: Sql, room: int, wanted: set[Audience]) -> dict[Audience, int]:
    numbers = {members: number for number, members in messages.audiences(sql, room).items()}
    for audience in wanted - numbers.keys():
        numbers[audience] = len(numbers) + 1
        members = msgspec.json.encode(audience, order="deterministic").decode()
        sql.execute("INSERT INTO audiences VALUES (?, ?, ?)", (room, numbers[audience], members))
    return numbers
