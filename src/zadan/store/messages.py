"""Reading messages, and the form in which a row holds one."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from msgspec import Struct

from zadan.decisions.visibility import witnessed
from zadan.store.database import Sql, marks
from zadan.values.cast import GUEST, OWNER
from zadan.values.errors import NotFound
from zadan.values.messages import Audience, Message, Picture, ToolUse, Usage

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LARGEST = 2**63 - 1
_PAGE = 100


class _Detail(Struct, omit_defaults=True):
    """The parts of a message that no query looks into."""

    whisper: bool = False
    pictures: tuple[Picture, ...] = ()
    tools: tuple[ToolUse, ...] = ()
    recalled: tuple[int, ...] = ()
    reason: str = ""
    usage: Usage | None = None


_details = msgspec.json.Decoder(_Detail)
_members: msgspec.json.Decoder[Audience] = msgspec.json.Decoder(Audience)


def encode_detail(message: Message) -> str:
    detail = _Detail(*(getattr(message, name) for name in _Detail.__struct_fields__))
    return msgspec.json.encode(detail).decode()


def audiences(sql: Sql, room: int) -> dict[int, Audience]:
    rows = sql.execute("SELECT id, members FROM audiences WHERE room = ?", (room,))
    return {number: _members.decode(members) for number, members in rows}


def heard_by(sql: Sql, room: int, witness: str) -> set[int]:
    """Give the numbers of the audiences that `witness` was part of."""
    return {number for number, members in audiences(sql, room).items() if witnessed(witness, members)}


def select(sql: Sql, room: int, condition: str, parameters: Sequence[Any] = ()) -> list[Message]:
    """Read the room's messages that meet `condition`, which may end in ORDER BY and LIMIT."""
    rows = sql.execute(
        "SELECT id, parent, author, author_id, text, at, status, audience, backlog, detail"
        f" FROM messages WHERE room = ? AND {condition}",
        (room, *parameters),
    )
    known = audiences(sql, room) if rows else {}
    return [_message(row, known) for row in rows]


def get(sql: Sql, room: int, message_id: int) -> Message:
    found = select(sql, room, "id = ?", (message_id,)) if 0 < message_id <= _LARGEST else []
    if not found:
        raise no_such_message(message_id)
    return found[0]


def no_such_message(message_id: object) -> NotFound:
    return NotFound(f"This room has no message {message_id!r}. /log shows the messages with their numbers.")


def has_request_key(sql: Sql, room: int, key: str) -> bool:
    return bool(sql.execute("SELECT 1 FROM messages WHERE room = ? AND request_key = ?", (room, key)))


def position_of(sql: Sql, room: int, message_id: int | None) -> int | None:
    """Find a message's place on the current branch. The place before the first message is 0."""
    if not message_id:
        return 0
    rows = sql.execute("SELECT position FROM messages WHERE room = ? AND id = ?", (room, message_id))
    return rows[0][0] if rows else None


def branch(sql: Sql, room: int) -> list[Message]:
    return select(sql, room, "position IS NOT NULL ORDER BY position")


def page(
    sql: Sql, room: int, limit: int, before: int | None = None, witness: str | None = None
) -> list[Message]:
    """Read the branch's last messages, or the last before the message `before`, oldest first."""
    end = (position_of(sql, room, before) or 0) if before else _LARGEST
    return _witnessed(sql, room, witness, "position < ? ORDER BY position DESC LIMIT ?", end, limit)[::-1]


def page_from(sql: Sql, room: int, limit: int, first: int, witness: str | None) -> list[Message]:
    """Read the branch from the message `first` on."""
    start = position_of(sql, room, first) or _LARGEST
    return _witnessed(sql, room, witness, "position >= ? ORDER BY position LIMIT ?", start, limit)


def _witnessed(sql: Sql, room: int, witness: str | None, condition: str, *parameters: int) -> list[Message]:
    if witness is None:
        return select(sql, room, condition, parameters)
    heard = heard_by(sql, room, witness)
    return select(sql, room, f"audience IN ({marks(heard)}) AND {condition}", (*heard, *parameters))


def any_heard(sql: Sql, room: int, heard: set[int], through: int) -> bool:
    """Tell whether one of these audiences heard any message up to `through`."""
    return bool(
        heard and select(sql, room, f"id <= ? AND audience IN ({marks(heard)}) LIMIT 1", (through, *heard))
    )


def last_persons_line(sql: Sql, room: int) -> tuple[int, str]:
    """Give the id and the author's id of the last line on the branch that a person said."""
    condition = "position IS NOT NULL AND (author_id = ? OR author_id LIKE ?) ORDER BY position DESC LIMIT 1"
    found = select(sql, room, condition, (OWNER, f"{GUEST}%"))
    return (found[0].id, found[0].author_id) if found else (0, "")


def first_whispers(sql: Sql, room: int) -> list[Message]:
    """Read the first whisper that each audience heard."""
    firsts = "SELECT min(id) FROM messages WHERE room = ? AND detail LIKE ? GROUP BY audience"
    return select(sql, room, f"id IN ({firsts})", (room, '{"whisper":true%'))


def of_guest(sql: Sql, room: int, guest: str) -> list[Message]:
    """Read a guest's lines on every branch, and what no other person heard, newest first."""
    private = heard_by(sql, room, guest) - heard_by(sql, room, OWNER)
    condition = f"(author_id = ? OR audience IN ({marks(private)})) ORDER BY id DESC"
    return select(sql, room, condition, (guest, *private))


def with_tools_of(sql: Sql, room: int, person: str) -> list[Message]:
    """Read the replies, on every branch, in which a person's line set off a tool."""
    return select(sql, room, "detail LIKE ?", (f'%"by":"{person}"%',))


def newest_first(sql: Sql, room: int, witness: str, after: int) -> Iterator[Message]:
    """Walk back through what `witness` heard since the message `after`, reading only as far as asked."""
    heard = heard_by(sql, room, witness)
    start, end = position_of(sql, room, after), _LARGEST
    condition = f"position > ? AND position < ? AND audience IN ({marks(heard)}) ORDER BY position DESC"
    while found := select(sql, room, f"{condition} LIMIT {_PAGE}", (start, end, *heard)):
        yield from found
        end = position_of(sql, room, found[-1].id) or 0


def between(
    sql: Sql, room: int, witness: str, after: int, through: int, *, backlog: bool, limit: int = 5 * _PAGE
) -> list[Message]:
    """Read the first of what `witness` heard in a part of the branch, with or without its backlog."""
    heard = heard_by(sql, room, witness)
    kinds = "" if backlog else "AND backlog = 0"
    return select(
        sql,
        room,
        f"position > ? AND position <= ? {kinds} AND audience IN ({marks(heard)}) ORDER BY position LIMIT ?",
        (position_of(sql, room, after), position_of(sql, room, through), *heard, limit),
    )


def among(sql: Sql, room: int, witness: str, ids: Iterable[int]) -> list[Message]:
    """Read those of `ids` that are on the branch and that `witness` heard."""
    wanted = list(ids)
    found = select(sql, room, f"id IN ({marks(wanted)}) AND coalesce(position, 0) > 0 ORDER BY id", wanted)
    return [message for message in found if witnessed(witness, message.audience)]


def alternatives(sql: Sql, room: int, message: Message) -> list[Message]:
    """List a message and its siblings, oldest first."""
    same_parent = "parent = ?" if message.parent else "parent IS NULL"
    parent = (message.parent,) if message.parent else ()
    found = select(sql, room, f"position IS NULL AND {same_parent}", parent)
    if (position := position_of(sql, room, message.parent)) is not None:
        found += select(sql, room, "position > ? ORDER BY position LIMIT 1", (position,))
    return sorted(found, key=lambda each: each.id)


def _message(row: Any, known: dict[int, Audience]) -> Message:
    number, parent, author, author_id, text, at, status, audience, backlog, detail_text = row
    detail = _details.decode(detail_text)
    return Message(
        id=number,
        parent=parent,
        author=author,
        author_id=author_id,
        text=text,
        at=_EPOCH + timedelta(seconds=at),
        status=status,
        audience=known[audience],
        backlog=bool(backlog),
        whisper=detail.whisper,
        pictures=detail.pictures,
        tools=detail.tools,
        recalled=detail.recalled,
        reason=detail.reason,
        usage=detail.usage,
    )
