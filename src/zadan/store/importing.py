"""Adding another tree of messages to a room's, without those that it already has."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from zadan.store import exporting, index, rooms, tree
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.errors import InvalidInput
from zadan.values.messages import Audience, Message
from zadan.values.transcript import UNDATED, Entry

MAX_AUDIENCES = 2000  # Every read of a room goes through all of them.

_BATCH = 1000
_BATCH_BYTES = 8_000_000
_STRIDE = 5000


class Fingerprints:
    """Names each line of a chat, so that it has the same name in a later, longer copy."""

    def __init__(self) -> None:
        self._seen: Counter[int] = Counter()
        self._previous = ""

    def of(self, entry: Entry) -> str:
        message = entry.message
        # "Yes." can be said in any chat. Without a time, only what came before tells which this is.
        context = self._previous if message.at == UNDATED else _milliseconds(message.at)
        words = f"{context}\0{message.author}\0{message.text}".encode()
        number = int.from_bytes(hashlib.blake2b(words, digest_size=10).digest())
        self._seen[number] += 1
        key = f"{number:x}/{self._seen[number]}"
        self._previous = key if entry.current else self._previous
        return key


def has(sql: Sql, room: int, entry: Entry) -> bool:
    """Tell whether a room has the line that a chat begins with."""
    message = entry.message
    at = message.at.timestamp()
    return bool(
        sql.execute(
            "SELECT 1 FROM messages WHERE room = ? AND request_key = ?", (room, Fingerprints().of(entry))
        )
        or sql.execute(
            "SELECT 1 FROM messages WHERE room = ? AND at > ? AND at < ? AND text = ? LIMIT 1",
            (room, at - 0.001, at + 0.001, message.text),
        )
    )


def fingerprints(sql: Sql, room: int) -> dict[str, int]:
    """Give the ids of a room's messages by their names: as they are now, and as they were imported."""
    names = Fingerprints()
    known = {names.of(entry): entry.message.id for entry in exporting.every_branch(sql, room)}
    query = "SELECT request_key, id FROM messages WHERE room = ? AND request_key IS NOT NULL"
    known.update(sql.execute(query, (room,)))
    return known


class Graft:
    """One chat on its way into a room. `add` each entry, and then `join` it to the current branch."""

    def __init__(self, sql: Sql, room: Snapshot, known: dict[str, int]) -> None:
        self.counts: Counter[str] = Counter()  # Of "imported", "alternatives" and "known".
        self._sql, self._room, self._known = sql, room, known
        self._names = Fingerprints()
        self._ids: dict[int | None, int | None] = {None: room.head}  # The room's, by the file's.
        self._last_id, self._tip, self._time = room.last_id, room.head, datetime.now(UTC)
        self._fresh: list[tuple[int, int | None]] = []  # New lines of the current branch, with their parents.
        self._has_head = False  # The room's last line is in this chat, so nothing has been said since.
        self._fills_gap = False  # A new line stands before one that the room has.
        self._batch: list[tuple[Message, str]] = []
        self._weight = 0
        self._audiences: set[Audience] = set()

    def add(self, entry: Entry, message: Message) -> None:
        """Take in an entry, whose message with the room's own names and ids for people is `message`."""
        key = self._names.of(entry)
        # An undated line must not pass, in a later import, for a repeat of the dated one before it.
        self._time = self._time + timedelta(milliseconds=1) if message.at == UNDATED else message.at
        self._audiences.add(message.audience)
        if len(self._audiences) > MAX_AUDIENCES:
            raise InvalidInput(
                f"The chat has over {MAX_AUDIENCES:,} different audiences. Import it in parts."
            )
        if number := self._known.get(key):
            self.counts["known"] += entry.current
            self._has_head |= number == self._room.head
            self._fills_gap |= entry.current and bool(self._fresh)
        else:
            number = self._known[key] = self._append(message, entry.current, key)
        self._ids[message.id] = number
        self._tip = number if entry.current else self._tip

    def join(self) -> Iterator[float]:
        """Put the new lines on the branch and in the index, and tell what share of that is done."""
        self._flush()
        if not self._fresh:
            return
        self._link()
        for end in range(_STRIDE, len(self._fresh) + _STRIDE, _STRIDE):
            end = min(end, len(self._fresh))
            tree.move_head(self._sql, self._room.id, self._fresh[end - 1][0])
            index.catch_up(self._sql, self._room.id)
            yield end / len(self._fresh)

    def _append(self, message: Message, is_current: bool, key: str) -> int:
        is_first_chat = not self._room.last_id  # Then it keeps its ids, which summaries and recall refer to.
        self._last_id = message.id if is_first_chat else self._last_id + 1
        parent = self._tip if is_current else self._ids.get(message.parent, self._tip)
        recalled = message.recalled if is_first_chat else ()
        placed = replace(message, id=self._last_id, parent=parent, at=self._time, recalled=recalled)
        self._batch.append((placed, key))
        if is_current:
            self._fresh.append((placed.id, parent))
        self.counts["imported" if is_current else "alternatives"] += 1
        self._weight += len(message.text) + sum(len(picture.data) for picture in message.pictures)
        if len(self._batch) >= _BATCH or self._weight >= _BATCH_BYTES:
            self._flush()
        return placed.id

    def _flush(self) -> None:
        sql, room = self._sql, self._room.id
        tree.insert(sql, room, [(message, None) for message, _ in self._batch])
        sql.executemany(
            "UPDATE messages SET request_key = ? WHERE room = ? AND id = ?",
            [(key, room, message.id) for message, key in self._batch],
        )
        for message, _ in self._batch:
            if message.usage:
                rooms.add_usage(sql, room, message.usage)
        self._batch, self._weight = [], 0

    def _link(self) -> None:
        """Hang the new lines after the head, unless the room is only a copy that may follow the file."""
        tip = self._fresh[0][1] if self._has_head and not self._fills_gap else self._room.head
        for number, parent in self._fresh:
            if parent != tip:  # Its new alternatives go with it.
                self._sql.execute(
                    "UPDATE messages SET parent = ?"
                    " WHERE room = ? AND position IS NULL AND parent = ? AND id > ?",
                    (tip, self._room.id, parent, max(tip or 0, self._room.last_id)),
                )
            tip = number


def _milliseconds(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")  # SillyTavern keeps no more.
