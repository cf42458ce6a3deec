"""Finding the old messages that a line asks about, at a cost that does not grow with the room."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any

from zadan.decisions.recall.dates import Span
from zadan.decisions.recall.question import read_question
from zadan.decisions.recall.ranking import Line, Ranking
from zadan.decisions.terms import terms
from zadan.store import index, messages
from zadan.store.database import Sql, marks
from zadan.values.messages import Message

_SAMPLE = 64  # The newest hits of a term, whose spacing tells how common it is.
_MOST_HITS = 2500
_MOST_PROBES = 240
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
    hits = {term: past.hits(term, _SAMPLE) for term in question.weights}
    counts = {term: past.estimate(found) for term, found in hits.items()}
    common = _read_rarest(past, hits, counts, question.weights)
    ranking = Ranking(question, counts, past.end, past.stretches(question.spans))
    if common:  # They are looked for only where the rarer terms are.
        anchors = ranking.anchors(hits, _MOST_PROBES // len(common))
        hits |= {term: list({*hits[term], *past.hits_among(term, anchors)}) for term in common}
    scores = ranking.candidates(hits)
    chosen = ranking.choose(past.lines(scores, budget * _CHARACTERS_A_TOKEN), scores, budget, now.tzinfo)
    found = messages.select(sql, room, f"position IN ({marks(chosen)}) ORDER BY position", chosen)
    by_position = dict(zip(sorted(chosen), found, strict=True))
    return [by_position[position] for position in chosen]


class _Past:
    """The branch up to the position `end`, as one witness heard it."""

    def __init__(self, sql: Sql, room: int, witness: str, before: int) -> None:
        self._sql, self._room = sql, room
        self._heard = messages.heard_by(sql, room, witness)
        self._where = f"WHERE room = ? AND audience IN ({marks(self._heard)})"
        last = self._messages("position", "id < ? AND position IS NOT NULL ORDER BY id DESC LIMIT 1", before)
        self.end: int = last[0][0] if last else 0
        indexed, _ = index.extent(sql, room)
        self._unindexed = [
            (position, terms(text)) for position, text in self._since(indexed, "position, text")
        ]

    def authors(self) -> dict[str, str]:
        """Give recent speakers' ids by name, because an appended line's author need not be in the cast."""
        return dict(self._since(self.end - _SAMPLE, "author, author_id"))

    def hits(self, term: str, limit: int) -> list[int]:
        """Find the newest positions that hold a term."""
        unindexed = [position for position, held in self._unindexed if term in held]
        return unindexed + self._terms(term, "position <= ? ORDER BY position DESC LIMIT ?", self.end, limit)

    def hits_among(self, term: str, positions: Collection[int]) -> list[int]:
        return self._terms(term, f"position IN ({marks(positions)})", *positions)

    def estimate(self, newest: list[int]) -> float:
        """Guess how many messages hold a term from how far back its newest hits reach."""
        if len(newest) < _SAMPLE:
            return len(newest)
        return len(newest) * self.end / (self.end - newest[-1] + 1)

    def stretches(self, spans: Iterable[Span]) -> list[range]:
        """Find where on the branch each span of time lies."""
        during = "at BETWEEN ? AND ? AND position IS NOT NULL ORDER BY at {0}, id {0} LIMIT 1"
        found = []
        for span in spans:
            ends = [
                row[0]
                for way in ("ASC", "DESC")
                for row in self._messages("position", during.format(way), *span)
            ]
            found += [range(min(ends), min(max(ends), self.end) + 1)] if ends else []
        return [stretch for stretch in found if stretch]

    def lines(self, positions: Iterable[int], longest: int) -> list[Line]:
        # Given the bound as well as the list, SQLite would read the whole range.
        wanted = [position for position in positions if position <= self.end]
        condition = f"position IN ({marks(wanted)}) AND length(text) BETWEEN 1 AND ?"
        rows = self._messages(", ".join(Line.__struct_fields__), condition, *wanted, longest)
        return [Line(*row) for row in rows]

    def _since(self, position: int, columns: str) -> list[Any]:
        condition = "position > ? AND position <= ? ORDER BY position DESC"
        return self._messages(columns, condition, position, self.end)

    def _messages(self, columns: str, condition: str, *parameters: object) -> list[Any]:
        query = f"SELECT {columns} FROM messages {self._where} AND {condition}"
        return self._sql.execute(query, (self._room, *self._heard, *parameters))

    def _terms(self, term: str, condition: str, *parameters: object) -> list[int]:
        query = f"SELECT position FROM terms {self._where} AND term = ? AND {condition}"
        return [row[0] for row in self._sql.execute(query, (self._room, *self._heard, term, *parameters))]


def _read_rarest(
    past: _Past, hits: dict[str, list[int]], counts: Mapping[str, float], weights: Mapping[str, float]
) -> list[str]:
    """Read the rarest terms' hits in full, however old, and return the terms too common for that."""
    left = _MOST_HITS
    common = []
    unfinished = [term for term in hits if len(hits[term]) >= _SAMPLE]
    for term in sorted(unfinished, key=lambda term: counts[term] / weights[term]):
        # The first is always tried, because a burst of recent use makes a rare term look common.
        if counts[term] <= left or left == _MOST_HITS:
            hits[term] = past.hits(term, left)
            left -= min(left, len(hits[term]))
            if left:
                continue
        common.append(term)
    return common
