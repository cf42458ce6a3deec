"""Finding the messages that hold some words, in all of a person's rooms."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from zadan.decisions.sharing import seen
from zadan.decisions.terms import STOP_WORDS, fold, pairs, runs, stands_alone, stems, words
from zadan.store import index, messages
from zadan.store.database import Database, Sql
from zadan.store.rooms import within_reach, witnesses
from zadan.values.cast import OWNER
from zadan.values.messages import Message
from zadan.values.room import RoomInfo

_SENTENCE_MARKS = ',.?!"“”、。「」'
_PAGE = 500
_MOST_TERMS = 6  # Enough to narrow a search. Every word is still checked in the text.
_SAMPLE = 1000
_EVERY = "SELECT at, position, text, audience FROM messages t WHERE room = ? AND position > ?"

_Row = tuple[float, int, str, int]  # A message's time, position, text and audience.
_Test = Callable[[str], bool]


class _Place(NamedTuple):
    room: int
    info: RoomInfo
    seat: str
    heard: set[int] | None  # The audiences to search, or None for all.


_Hit = tuple[float, int, _Place]  # A message's time and position.


async def search(database: Database, text: str, *, owner: str, limit: int) -> list[tuple[str, Message]]:
    """Find the newest messages that hold every word, each with the name of its room.

    Whole words, in any inflection, come from the index. Only if there are none is every message
    read, for parts of words.
    """
    wanted = {word.strip(_SENTENCE_MARKS) or word for word in fold(text).split()}
    if not wanted:
        return []
    rooms, whole = await database.read(_places, owner), _as_words(wanted)
    if needed := _needed(" ".join(wanted)):
        found = await database.read(_look_up, rooms, needed, whole, limit)
    else:
        found = await _scan(database, rooms, whole, limit)
    if not found and any(map(words, wanted)):
        found = await _scan(database, rooms, lambda folded: all(word in folded for word in wanted), limit)
    return await database.read(_fetch, heapq.nlargest(limit, found, key=lambda hit: hit[:2]))


def _places(sql: Sql, person: str) -> list[_Place]:
    seats = witnesses(sql, person)
    return [
        _Place(
            room,
            info,
            seats.get(room, OWNER),
            messages.heard_by(sql, room, seats[room]) if room in seats else None,
        )
        for room, info in within_reach(sql, person).items()
    ]


def _fetch(sql: Sql, found: list[_Hit]) -> list[tuple[str, Message]]:
    """The branch may have moved since, so each line is held against its reader again."""
    return [
        (place.info.name, message)
        for _, position, place in found
        for line in messages.select(sql, place.room, "position = ?", (position,))
        for message in ([line] if place.heard is None else seen(place.seat, [line]))
    ]


def _needed(folded: str) -> set[str]:
    """Give terms that every match is indexed under."""
    needed = set(stems(word for word in words(folded) if word not in STOP_WORDS))
    for run in runs(folded):
        needed.update(pairs(run) or filter(stands_alone, run))
    return needed


def _as_words(wanted: set[str]) -> _Test:
    """Let a plain word match any inflection. Anything else, such as 猫 or C++, must be there as typed."""
    exact = [word for word in wanted if word in STOP_WORDS or words(word) != [word]]
    stemmed = set(stems(words(" ".join(wanted))))
    return lambda folded: all(word in folded for word in exact) and stemmed.issubset(stems(words(folded)))


def _look_up(sql: Sql, rooms: list[_Place], needed: set[str], matches: _Test, limit: int) -> list[_Hit]:
    return [
        hit
        for place in rooms
        for hit in islice(_hits(place, _candidates(sql, place.room, needed), matches), limit)
    ]


async def _scan(database: Database, rooms: list[_Place], matches: _Test, limit: int) -> list[_Hit]:
    """Read every message, a page at a time, so that rounds and their leases get turns in between."""

    def page(sql: Sql, place: _Place, end: int) -> tuple[list[_Hit], int]:
        rows = list(islice(_pages(sql, _EVERY, (place.room, 0), end), _PAGE))
        return list(_hits(place, rows, matches)), rows[-1][1] - 1 if len(rows) == _PAGE else 0

    found: list[_Hit] = []
    for place in rooms:
        end, enough = place.info.length, len(found) + limit
        while end and len(found) < enough:
            hits, end = await database.read(page, place, end)
            found += hits
    return found


def _hits(place: _Place, rows: Iterable[_Row], matches: _Test) -> Iterator[_Hit]:
    for at, position, text, audience in rows:
        if (place.heard is None or audience in place.heard) and matches(fold(text)):
            yield at, position, place


def _candidates(sql: Sql, room: int, needed: set[str]) -> Iterator[_Row]:
    """Walk back through the messages that may hold the terms: the unindexed ones, then those that do."""
    indexed, head = index.extent(sql, room)
    yield from _pages(sql, _EVERY, (room, indexed), head)
    if indexed:
        rarest = sorted(needed, key=lambda term: len(needed) > 1 and _count(sql, room, term))[:_MOST_TERMS]
        holding = (  # CROSS JOIN makes SQLite start from the terms.
            "SELECT at, t.position, text, m.audience FROM terms t CROSS JOIN messages m"
            " WHERE m.room = t.room AND m.position = t.position AND t.room = ? AND t.term = ?"
        )
        also = " AND EXISTS (SELECT 1 FROM terms WHERE room = t.room AND position = t.position AND term = ?)"
        yield from _pages(sql, holding + also * (len(rarest) - 1), (room, *rarest), indexed)


def _count(sql: Sql, room: int, term: str) -> int:
    query = "SELECT count(*) FROM (SELECT 1 FROM terms WHERE room = ? AND term = ? LIMIT ?) AS sample"
    return int(sql.execute(query, (room, term, _SAMPLE))[0][0])


def _pages(sql: Sql, query: str, parameters: tuple[object, ...], end: int) -> Iterator[_Row]:
    paged = f"{query} AND t.position <= ? ORDER BY t.position DESC LIMIT {_PAGE}"
    while rows := sql.execute(paged, (*parameters, end)):
        yield from rows
        end = rows[-1][1] - 1
