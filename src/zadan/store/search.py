"""Finding the messages that hold some words, in all of an owner's rooms."""

import heapq
from collections.abc import Callable, Iterator
from itertools import islice

from zadan.decisions.sharing import redacted
from zadan.decisions.terms import STOP_WORDS, fold, pairs, runs, stands_alone, stems, words
from zadan.store import index, messages
from zadan.store.database import Sql
from zadan.store.rooms import within_reach
from zadan.store.rooms import witnesses as witnesses_of
from zadan.values.cast import OWNER
from zadan.values.messages import Message

_SENTENCE_MARKS = ',.?!"“”、。「」'
_PAGE = 500
_MOST_TERMS = 6  # Enough to narrow a search. Every word is still checked in the text.
_SAMPLE = 1000

_Row = tuple[float, int, str, int]  # A message's time, position, text and audience.
_Heard = dict[int, set[int] | None]  # By room: the audiences to search, or None for all.


def search(sql: Sql, text: str, *, owner: str, limit: int) -> list[tuple[str, Message]]:
    """Find the newest messages that hold every word, each with the name of its room.

    Whole words, in any inflection, come from the index. Only if there are none is every message
    read, for parts of words.
    """
    wanted = {word.strip(_SENTENCE_MARKS) or word for word in fold(text).split()}
    if not wanted:
        return []
    names, witnesses = within_reach(sql, owner), witnesses_of(sql, owner)
    rooms = {
        room: messages.heard_by(sql, room, witnesses[room]) if room in witnesses else None for room in names
    }
    found = _newest(sql, rooms, _needed(" ".join(wanted)), _as_words(wanted), limit)
    if not found and any(map(words, wanted)):
        found = _newest(sql, rooms, set(), lambda folded: all(word in folded for word in wanted), limit)
    return [
        (names[room].name, redacted(witnesses.get(room, OWNER), message))
        for _, position, room in found
        for message in messages.select(sql, room, "position = ?", (position,))
    ]


def _needed(folded: str) -> set[str]:
    """Give terms that every match is indexed under."""
    needed = set(stems(word for word in words(folded) if word not in STOP_WORDS))
    for run in runs(folded):
        needed.update(pairs(run) or filter(stands_alone, run))
    return needed


def _as_words(wanted: set[str]) -> Callable[[str], bool]:
    """Let a plain word match any inflection. Anything else, such as 猫 or C++, must be there as typed."""
    exact = [word for word in wanted if word in STOP_WORDS or words(word) != [word]]
    stemmed = set(stems(words(" ".join(wanted))))
    return lambda folded: all(word in folded for word in exact) and stemmed.issubset(stems(words(folded)))


def _newest(
    sql: Sql, rooms: _Heard, needed: set[str], matches: Callable[[str], bool], limit: int
) -> list[tuple[float, int, int]]:
    def in_room(room: int) -> Iterator[tuple[float, int, int]]:
        rows, heard = _candidates(sql, room, needed), rooms[room]
        rows = (row for row in rows if heard is None or row[3] in heard)
        return islice(((at, position, room) for at, position, text, _ in rows if matches(fold(text))), limit)

    return heapq.nlargest(limit, (found for room in rooms for found in in_room(room)))


def _candidates(sql: Sql, room: int, needed: set[str]) -> Iterator[_Row]:
    """Walk back through the messages that may hold the terms: the unindexed ones, then those that do."""
    indexed, head = index.extent(sql, room)
    every = "SELECT at, position, text, audience FROM messages t WHERE room = ? AND position > ?"
    yield from _pages(sql, every, (room, indexed if needed else 0), head)
    if needed:
        rarest = sorted(needed, key=lambda term: _count(sql, room, term))[:_MOST_TERMS]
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
