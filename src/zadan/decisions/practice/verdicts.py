"""Checking the coach's answer. Teaching a mistake is worse than missing one, so a doubtful fix is dropped."""

import re
from typing import Literal, get_args

from msgspec import Struct

from zadan.decisions.practice import diff, meaning
from zadan.decisions.practice.coaching import decoded
from zadan.decisions.practice.languages import is_written_in, script_of
from zadan.values.corrections import Correction, Mistake
from zadan.values.room import Practice

Trust = Literal["none", "grammar", "full"]
"""With "grammar", a model may mend endings and small words, but not choose the learner's words."""

RECOMMENDED = "local:HuggingFaceTB/SmolLM3-3B"
LONGEST_REASON = 300
MOST_CHANGED = 0.5


class _Answer(Struct):
    corrected: str
    kind: str
    reason: str = ""


def trust_in(spec: str, language: str) -> Trust:
    """Judge a model by its name, which for open models usually gives its size."""
    size = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z])", spec.lower().rpartition("/")[2])
    billions = size and float(size[1]) / (1 if size[2] == "b" else 1000)
    if re.search("smollm(?!3)", spec.lower()) or (billions and billions < 2):
        return "none"
    is_small = billions < 10 if billions else spec.startswith(("local:", "ollama:"))
    return "grammar" if is_small else "full"


def correction_of(
    message_id: int, line: str, answer: str, practice: Practice, trust: Trust
) -> Correction | None:
    """Turn a model's answer into a correction, if it is a small change that keeps the line's meaning."""
    found, language = decoded(answer, _Answer), practice.language
    if (
        found is None
        or len(found.corrected) > 2 * len(line) + 20
        or not is_written_in(found.corrected, language)
    ):
        return None
    kind: Mistake | None = next((each for each in get_args(Mistake) if each == found.kind.lower()), None)
    pieces = diff.pieces(line, " ".join(found.corrected.split()))
    if not (kind and _is_small_change(line, found.corrected)):
        return None
    may_reword = trust == "full" and kind in ("word", "spelling", "form", "tense")
    if not meaning.is_kept(line, found.corrected, language, may_reword=may_reword):
        return None
    return Correction(message_id=message_id, pieces=pieces, kind=kind, reason=_reason(found.reason, practice))


def _is_small_change(old: str, new: str) -> bool:
    before, after = diff.tokens(old), diff.tokens(new)
    if "".join(before) == "".join(after):
        return False
    changes = diff.changes(diff.pieces(old, new))
    changed = sum(max(len(diff.tokens(each.old)), len(diff.tokens(each.new))) for each in changes)
    return changed <= max(len(before) * MOST_CHANGED, 2)


def _reason(text: str, practice: Practice) -> str:
    text = " ".join(text.replace("\0", "").split())
    is_readable = re.search(f"[{script_of(practice.native)}]", text)
    return text if is_readable and len(text) <= LONGEST_REASON else ""
