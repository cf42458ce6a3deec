"""The list of rooms, and each room's setup."""

import itertools
import re
import time
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from zadan.store.database import Sql
from zadan.values.cast import GUEST, MAX_NAME_LENGTH, OWNER, Character
from zadan.values.errors import InvalidInput, NotFound
from zadan.values.messages import Usage
from zadan.values.room import RoomInfo, Setup


class Snapshot(Struct, frozen=True):
    """A room's row and setup, as one transaction saw them."""

    setup: Setup
    id: int
    version: int
    revision: int
    head: int | None
    position: int
    last_id: int
    indexed: int
    holder: str | None
    fence: int
    owner: str  # The account of its host.
    is_leased: bool  # By the database's clock, which is the same for every computer.


class _Outline(Struct, omit_defaults=True):
    characters: dict[str, str]  # Names by id.
    model: str | None
    roaming: frozenset[str] = frozenset()
    was_shared: bool = False


_COLUMNS = ", ".join([*Snapshot.__struct_fields__[1:-1], "holder IS NOT NULL AND expires > epoch()"])


def find(sql: Sql, owner: str, name: str) -> int | None:
    rows = sql.execute("SELECT id FROM rooms WHERE owner = ? AND name = ?", (owner, name))
    return rows[0][0] if rows else None


def existing(sql: Sql, owner: str, name: str) -> int:
    room = find(sql, owner, name)
    if room is None:
        raise NotFound(f"There is no room called {name!r}. `zadan rooms` lists them.")
    return room


def locate(sql: Sql, person: str, name: str) -> tuple[str, str] | None:
    """Find a person's own room or one that they are a guest in, and give its host and its name there."""
    return (person, name) if find(sql, person, name) else _joined_as(sql, person, name)


def _joined_as(sql: Sql, person: str, name: str) -> tuple[str, str] | None:
    query = (
        "SELECT owner, rooms.name FROM members JOIN rooms ON id = room WHERE person = ? AND members.name = ?"
    )
    return next(((owner, there) for owner, there in sql.execute(query, (person, name))), None)


def owned(sql: Sql, person: str) -> list[int]:
    return [room for (room,) in sql.execute("SELECT id FROM rooms WHERE owner = ?", (person,))]


def ever_joined(sql: Sql, person: str) -> list[int]:
    return [
        room for (room,) in sql.execute("SELECT room FROM members WHERE person = ? ORDER BY room", (person,))
    ]


def set_member(sql: Sql, room: int, person: str, name: str | None) -> None:
    query = (
        "INSERT INTO members VALUES (?, ?, ?) ON CONFLICT (room, person) DO UPDATE SET name = excluded.name"
    )
    sql.execute(query, (room, person, name))


def within_reach(sql: Sql, person: str) -> dict[int, RoomInfo]:
    """List by id a person's own rooms and those that they are a guest in, the last used first."""
    rows = sql.execute(
        "SELECT id, name, outline, position, updated FROM rooms WHERE owner = ? UNION ALL"
        " SELECT id, members.name, outline, position, updated FROM members JOIN rooms ON id = room"
        " WHERE person = ? AND members.name IS NOT NULL ORDER BY updated DESC",
        (person, person),
    )
    return {room: _info(*row) for room, *row in rows}


def witnesses(sql: Sql, person: str) -> dict[int, str]:
    """Give the person's id in each of their rooms that has been shared."""
    rows = sql.execute("SELECT id, outline FROM rooms WHERE owner = ?", (person,))
    hosted = {room: OWNER for room, outline in rows if not _is_private(outline)}
    return hosted | dict.fromkeys(ever_joined(sql, person), GUEST + person)


def free_name(sql: Sql, owner: str, wanted: str) -> str:
    """Give `wanted` if no room has it, or else the first free one of "wanted-2", "wanted-3" and so on."""
    stem = re.sub(r"-\d{1,3}$", "", wanted)[: MAX_NAME_LENGTH - 8]
    names = itertools.chain([wanted], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if locate(sql, owner, name) is None)


def create(sql: Sql, owner: str, name: str, setup: Setup) -> Snapshot | None:
    """Make a room, unless somebody has just made one of that name."""
    if _joined_as(sql, owner, name):
        return None
    rows = sql.execute(
        "INSERT INTO rooms (owner, name, outline, updated) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO NOTHING RETURNING id",
        (owner, name, _outline(setup), time.time()),
    )
    if not rows:
        return None
    sql.execute("INSERT INTO setups VALUES (?, ?)", (rows[0][0], _encode(setup)))
    return load(sql, rows[0][0])


def load(sql: Sql, room: int, known: Snapshot | None = None) -> Snapshot:
    """Read a room. Its setup is decoded only if it has changed since `known`."""
    return _snapshot(sql, sql.execute(f"SELECT {_COLUMNS} FROM rooms WHERE id = ?", (room,)), known)


def lock(sql: Sql, room: int, known: Snapshot | None = None) -> Snapshot:
    """Begin a change: count it, and keep other writers off the room until the transaction ends."""
    query = f"UPDATE rooms SET version = version + 1 WHERE id = ? RETURNING {_COLUMNS}"
    return _snapshot(sql, sql.execute(query, (room,)), known)


def _snapshot(sql: Sql, rows: list[Any], known: Snapshot | None) -> Snapshot:
    if not rows:
        raise NotFound("This room has been removed. Open it again to start afresh.")
    [(room, _, revision, *_)] = rows
    if known and known.revision == revision:
        return Snapshot(known.setup, *rows[0])
    [(body,)] = sql.execute("SELECT body FROM setups WHERE room = ?", (room,))
    return Snapshot(msgspec.json.decode(body, type=Setup), *rows[0])


def save_setup(sql: Sql, room: Snapshot, setup: Setup) -> None:
    if setup == room.setup:
        return
    sql.execute("UPDATE setups SET body = ? WHERE room = ?", (_encode(setup), room.id))
    sql.execute(
        "UPDATE rooms SET revision = revision + 1, outline = ? WHERE id = ?", (_outline(setup), room.id)
    )
    renamed = _names(setup).items() - _names(room.setup).items()
    sql.executemany(
        "UPDATE messages SET author = ? WHERE room = ? AND author_id = ?",
        [(name, room.id, member) for member, name in renamed],
    )


def with_character(sql: Sql, owner: str, character: str) -> list[int]:
    """Find the owner's rooms whose cast has a character with this id, the last used first."""
    rows = sql.execute("SELECT id, outline FROM rooms WHERE owner = ? ORDER BY updated DESC", (owner,))
    return [
        room
        for room, outline in rows
        if _is_private(outline) and character in _decode_outline(outline).characters
    ]


def shared_by(sql: Sql, owner: str, character: str) -> list[int]:
    """Find the owner's rooms in which memory across rooms is on for a character, the last used first."""
    roams = """outline LIKE '%"roaming":["%'"""  # Written as the index is, so that it is used.
    query = f"SELECT id, outline FROM rooms WHERE owner = ? AND {roams} ORDER BY updated DESC"
    rows = sql.execute(query, (owner,))
    return [
        room
        for room, outline in rows
        if _is_private(outline) and character in _decode_outline(outline).roaming
    ]


def delete(sql: Sql, room: int) -> None:
    sql.execute("DELETE FROM rooms WHERE id = ?", (room,))
    sql.execute("DELETE FROM terms WHERE room = ?", (room,))  # A foreign key would slow every insert.


def add_usage(sql: Sql, room: int, usage: Usage) -> None:
    sql.execute(
        "UPDATE rooms SET tokens_in = tokens_in + ?, tokens_out = tokens_out + ?,"
        " tokens_cached = tokens_cached + ? WHERE id = ?",
        (usage.input, usage.output, usage.cached, room),
    )


def usage(sql: Sql, room: int) -> Usage:
    [row] = sql.execute("SELECT tokens_in, tokens_out, tokens_cached FROM rooms WHERE id = ?", (room,))
    return Usage(*row)


def storable(character: Character) -> Character:
    """Leave out what only a running program can hold: functions, and a model that is an object."""
    return replace(
        character,
        model=getattr(character.model, "spec", character.model),
        tools=tuple(tool for tool in character.tools if isinstance(tool, str)),
    )


def _encode(setup: Setup) -> str:
    try:
        body = msgspec.json.encode(setup)
        msgspec.json.decode(body, type=Setup)  # Structs made in Python are checked only when they are read.
    except (TypeError, msgspec.ValidationError) as error:
        raise InvalidInput(f"The cast has a value of the wrong type. {error}. Correct it.") from error
    return body.decode()


def _names(setup: Setup) -> dict[str, str]:
    return {setup.cast.user.id: setup.cast.user.name} | {each.id: each.name for each in setup.cast.characters}


def _outline(setup: Setup) -> str:
    characters = {character.id: character.name for character in setup.cast.characters}
    return msgspec.json.encode(_Outline(characters, setup.model, setup.roaming, setup.was_shared)).decode()


def _is_private(outline: str) -> bool:
    """Memory never crosses into or out of a room that has been shared."""
    return not _decode_outline(outline).was_shared


def _decode_outline(text: str) -> _Outline:
    return msgspec.json.decode(text, type=_Outline)


def _info(name: str, outline_text: str, length: int, updated: float) -> RoomInfo:
    outline = _decode_outline(outline_text)
    characters = tuple(outline.characters.values())
    return RoomInfo(name, characters, outline.model, length, datetime.fromtimestamp(updated, UTC))
