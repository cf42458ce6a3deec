"""Reading a line for what to look up: which terms, whose messages and which days."""

import re
from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct

from zadan.decisions.recall.cues import cues
from zadan.decisions.recall.dates import Span, take_dates
from zadan.decisions.recall.gate import Need, name_pattern, named, sentences
from zadan.decisions.recall.kin import kin
from zadan.decisions.recall.wording import ME, YOU
from zadan.decisions.terms import HANGUL, plain

MOST_TERMS = 40
ASIDE = 0.3  # The weight of the sentences around a question.
KIN = 0.5
CORE = 0.5  # Lighter terms are guesses, which a good match need not hold.
NAME = 0.2  # Most lines that hold a participant's name only greet them.


class Question(Struct, frozen=True):
    need: Need
    weights: dict[str, float]  # Every term to look up.
    topic: frozenset[str]  # The terms of the question itself, by which a match is judged.
    subjects: frozenset[str]  # The ids of those it is about, who probably told the answer.
    spans: tuple[Span, ...]


def read_question(text: str, names: Mapping[str, str], *, asker: str, asked: str, now: datetime) -> Question:
    """Read what `asker` said to `asked`. `names` maps names and aliases to ids."""
    said = sentences(text, names)
    need = max((need for _, need in said), default=Need.NONE)
    question, spans = take_dates(" ".join(sentence for sentence, each in said if each == need), now)
    aside = " ".join(sentence for sentence, each in said if each != need)
    about = named(question, names)
    topic = cues(_without(about, question))
    others = _scaled(cues(_without(named(aside, names), aside)), ASIDE)
    mentions = _scaled(cues(plain(" ".join(about))), NAME if topic else 1)
    core = {term for term, weight in topic.items() if weight >= CORE}
    weights = others | mentions | dict.fromkeys(sorted(kin(core)), KIN) | topic
    heaviest = {term: weights[term] for term in sorted(weights, key=lambda term: -weights[term])[:MOST_TERMS]}
    subjects = {names[name] for name in about} or _by_pronoun(question, asker, asked)
    return Question(need, heaviest, frozenset(core & heaviest.keys()), frozenset(subjects), tuple(spans))


def _by_pronoun(question: str, asker: str, asked: str) -> set[str]:
    return {who for who, pronoun in ((asker, ME), (asked, YOU)) if pronoun(question)}


def _without(names: list[str], sentence: str) -> str:
    for name in names:
        sentence = re.sub(f"{name_pattern(name)}[{HANGUL}]*", " ", sentence)
    return sentence


def _scaled(weights: dict[str, float], factor: float) -> dict[str, float]:
    return {term: weight * factor for term, weight in weights.items()}
