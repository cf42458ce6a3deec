"""Finding the old messages that a line asks about, at a cost that does not grow with the room."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any

from zadan.decisions.recall.dates import Span
from zadan.decisions.recall.question import read_question
from zadan.decisions.recall.ranking import Line, Ranking, around
from zadan.decisions.terms import terms
from zadan.store import index, messages
from zadan.store.database import Sql, marks
from zadan.values.messages import Message

_SAMPLE = 64  # The newest hits of a term, whose spacing tells how common it is.
_MOST_HITS = 2500
_CHARACTERS_A_TOKEN = 5  # At most.


def recall(
    sql: Sql,
    room: int,
    witness: str,
    text: str,
    *,
    names: Mapping[str, str],
    before: int,
    budget: int,
    now: datetime,
    asker: str = "",
) -> list[Message]:
    """Return what `witness` heard before the message `before` that bears on `text`, best first."""
    past = _Past(sql, room, witness, before)
    question = read_question(text, {**past.authors(), **names}, asker=asker, asked=witness, now=now)
    if not (question.need and past.end):
        return []
    hits = {term: past.newest_hits(term, _SAMPLE) for term in question.weights}
    counts = {term: past.estimate(found) for term, found in hits.items()}
    unread = _read_rarest(past, hits, counts)
    ranking = Ranking(question, counts, past.end, past.stretches(question.spans))
    scores = ranking.candidates(_near(past, ranking.anchors(hits), hits, unread))
    chosen = ranking.choose(past.lines(scores, budget * _CHARACTERS_A_TOKEN), scores, budget, now.tzinfo)
    found = messages.select(sql, room, f"position IN ({marks(chosen)}) ORDER BY position", chosen)
    by_position = dict(zip(sorted(chosen), found, strict=True))
    return [by_position[position] for position in chosen]


class _Past:
    """The part of a branch that one witness may recall. Every query keeps within it."""

    def __init__(self, sql: Sql, room: int, witness: str, before: int) -> None:
        self._sql, self._room = sql, room
        self._heard = messages.heard_by(sql, room, witness)
        last = sql.execute(
            "SELECT position FROM messages WHERE room = ? AND id < ? AND position IS NOT NULL"
            " ORDER BY id DESC LIMIT 1",
            (room, before),
        )
        self.end: int = last[0][0] if last else 0
        indexed, _ = index.extent(sql, room)
        rows = self._rows("position, text FROM messages", "position > ? ORDER BY position DESC", indexed)
        self._unindexed = [(position, terms(text)) for position, text in rows]

    def authors(self) -> dict[str, str]:
        """Give the ids of recent speakers by name, because an appended line's need not be in the cast."""
        return dict(self._rows("author, author_id FROM messages", "position > ?", self.end - _SAMPLE))

    def newest_hits(self, term: str, limit: int) -> list[int]:
        rows = self._rows("position FROM terms", "term = ? ORDER BY position DESC LIMIT ?", term, limit)
        return [position for position, held in self._unindexed if term in held] + [row[0] for row in rows]

    def hits_among(self, term: str, positions: Collection[int]) -> set[int]:
        rows = self._rows(
            "position FROM terms", f"term = ? AND position IN ({marks(positions)})", term, *positions
        )
        return {row[0] for row in rows}

    def estimate(self, newest: list[int]) -> float:
        """Guess how many messages hold a term from how far back its newest hits reach."""
        return len(newest) if len(newest) < _SAMPLE else len(newest) * self.end / (self.end - newest[-1] + 1)

    def stretches(self, spans: Iterable[Span]) -> list[range]:
        """Find where on the branch each span of time lies."""
        found = []
        for span in spans:
            orders = (
                "at BETWEEN ? AND ? ORDER BY at, id LIMIT 1",
                "at BETWEEN ? AND ? ORDER BY at DESC, id DESC LIMIT 1",
            )
            ends = [row[0] for order in orders for row in self._rows("position FROM messages", order, *span)]
            found += [range(min(ends), max(ends) + 1)] if ends else []
        return found

    def lines(self, positions: Collection[int], longest: int) -> list[Line]:
        rows = self._rows(
            "position, author_id, author, at, text FROM messages",
            f"position IN ({marks(positions)}) AND length(text) BETWEEN 1 AND ?",
            *positions,
            longest,
        )
        return [Line(*row) for row in rows]

    def _rows(self, source: str, condition: str, *parameters: object) -> list[Any]:
        return self._sql.execute(
            f"SELECT {source} WHERE room = ? AND position <= ? AND audience IN ({marks(self._heard)})"
            f" AND {condition}",
            (self._room, self.end, *self._heard, *parameters),
        )


def _read_rarest(past: _Past, hits: dict[str, list[int]], counts: Mapping[str, float]) -> set[str]:
    """Read the rarest terms' hits in full, however old, and return the terms too common for that."""
    left = _MOST_HITS
    unread = set()
    for term in sorted((term for term in hits if len(hits[term]) >= _SAMPLE), key=counts.__getitem__):
        if counts[term] <= left or left == _MOST_HITS:
            hits[term] = past.newest_hits(term, left)
            left = max(0, left - len(hits[term]))
            if left:
                continue
        unread.add(term)
    return unread


def _near(
    past: _Past, anchors: list[int], hits: Mapping[str, list[int]], unread: set[str]
) -> dict[str, set[int]]:
    """Keep the hits close to the anchors, and look for the common terms only there."""
    close = around(anchors, 2)
    near = {term: close.intersection(found) for term, found in hits.items()}
    for term in unread:
        near[term] |= past.hits_among(term, anchors)
    return near
