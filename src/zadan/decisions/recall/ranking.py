"""Scoring a branch's positions from where a question's terms occur, and choosing what to bring back."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo

from msgspec import Struct

from zadan.decisions.recall.gate import Need
from zadan.decisions.recall.question import Question
from zadan.decisions.tokens import count_tokens

# An answer often follows the line that names its topic, so a hit lends weight to its neighbours.
SPREAD = ((0, 1.0), (1, 0.5), (2, 0.25), (-1, 0.25), (-2, 0.12))
SATURATION = 0.6
SUBJECT = 2.0
DATED = 4.0
DATED_FLOOR = 0.1
ANCHORS = 70
CANDIDATES = 130
REPETITION = 0.3
DAY_HEADER_TOKENS = 8


class Standard(Struct, frozen=True):
    """How well the best line must match for anything to be recalled, and how much then is."""

    coverage: float  # Its share of the score of a line that held the whole topic.
    rarity: float  # Its score, as a multiple of that of a term which is found only once.
    cutoff: float  # Lines with less than this share of its score are left out.
    tokens: float = math.inf


STANDARDS = {
    Need.PASSING: Standard(coverage=0.6, rarity=0.75, cutoff=0.7, tokens=160),
    Need.PERSONAL: Standard(coverage=0.3, rarity=0.4, cutoff=0.4, tokens=400),
    Need.PLAIN: Standard(coverage=0.2, rarity=0, cutoff=0.25, tokens=1200),
    Need.OUTRIGHT: Standard(coverage=0, rarity=0, cutoff=0.15),
}


class Line(Struct, frozen=True):
    """As much of a message as ranking needs."""

    position: int
    author_id: str
    author: str
    at: float
    text: str


class Ranking:
    """One question against `size` messages, of which `counts` says how many hold each term."""

    def __init__(
        self, question: Question, counts: Mapping[str, float], size: int, dated: Sequence[range]
    ) -> None:
        self._question = question
        self._standard = STANDARDS[question.need]
        self._dated = dated
        self._rarest = math.log(1 + size)
        self._worth = {
            term: weight * math.log(1 + size / max(counts[term], 1))
            for term, weight in question.weights.items()
        }

    def anchors(self, hits: Mapping[str, Iterable[int]], count: int = ANCHORS) -> list[int]:
        """Pick the hits worth a closer look, so that the work does not grow with the room."""
        rough: dict[int, float] = {}
        for term, positions in hits.items():
            worth = self._worth[term]
            for position in positions:
                rough[position] = rough.get(position, 0) + worth
        for span in self._dated:
            rough |= {position: score * DATED for position, score in rough.items() if position in span}
        return _best(_varied(rough, count), count)

    def candidates(self, hits: Mapping[str, Iterable[int]]) -> dict[int, float]:
        """Score the likeliest positions, or none if even the best is a poor match."""
        close = {anchor + offset for anchor in self.anchors(hits) for offset, _ in SPREAD}
        scores = self._spread({term: close.intersection(found) for term, found in hits.items()})
        best = max(scores.values(), default=0)
        if not self._is_enough(best * (1 + SATURATION)):
            return {}
        for span in self._dated:
            for position in {*span[:: len(span) // ANCHORS + 1], *filter(span.__contains__, scores)}:
                scores[position] = (scores[position] + DATED_FLOOR * (best or 1)) * DATED
        return {position: scores[position] for position in _best(scores, CANDIDATES)}

    def choose(
        self, lines: Iterable[Line], scores: Mapping[int, float], budget: int, zone: tzinfo | None
    ) -> list[int]:
        """Fill the budget with whole lines, best first, and return their positions."""
        left = min(budget, self._standard.tokens)
        chosen: dict[tuple[str, str], int] = {}  # A line that was said many times is shown once.
        days = set()
        for line in self._ordered(lines, scores):
            day = datetime.fromtimestamp(line.at, zone).date()
            cost = count_tokens(f"{line.author}: {line.text}") + 1 + DAY_HEADER_TOKENS * (day not in days)
            if cost <= left and (line.author_id, line.text) not in chosen:
                chosen[line.author_id, line.text] = line.position
                days.add(day)
                left -= cost
        return list(chosen.values())

    def _spread(self, hits: Mapping[str, Iterable[int]]) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        for term, positions in hits.items():
            near: dict[int, float] = defaultdict(float)
            for position in positions:
                for offset, share in SPREAD:
                    near[position + offset] += share
            worth = self._worth[term]
            for position, share in near.items():
                scores[position] += worth * share / (share + SATURATION)
        return scores

    def _is_enough(self, best: float) -> bool:
        if self._question.need is Need.OUTRIGHT or (self._dated and self._question.need is Need.PLAIN):
            return True
        whole = sum(self._worth[term] for term in self._question.topic) or math.inf
        return best >= max(self._standard.coverage * whole, self._standard.rarity * self._rarest)

    def _ordered(self, lines: Iterable[Line], scores: Mapping[int, float]) -> list[Line]:
        subjects = self._question.subjects
        scored = [
            (scores[line.position] * (SUBJECT if line.author_id in subjects else 1), line) for line in lines
        ]
        scored.sort(key=lambda pair: (pair[0], pair[1].position), reverse=True)
        return [line for score, line in scored if score >= self._standard.cutoff * scored[0][0]]


def _varied(scores: Mapping[int, float], count: int) -> dict[int, float]:
    """Mark down lines that hold just the same terms as others, so that no one kind fills the list.

    Of each kind the newest and the oldest are spared: the latest word, and the first telling.
    """
    kinds = defaultdict(list)
    for position, score in scores.items():
        kinds[score].append(position)
    varied = {}
    for score, alike in kinds.items():
        alike.sort()
        for rank in range((min(len(alike), count) + 1) // 2):
            varied[alike[-1 - rank]] = varied[alike[rank]] = score / (1 + rank * REPETITION)
    return varied


def _best(scores: Mapping[int, float], count: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]
