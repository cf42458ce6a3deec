"""Checking the coach's answer. Teaching a mistake is worse than missing one, so a doubtful fix is dropped."""

import re
from typing import Literal, get_args

from msgspec import Struct

from zadan.decisions.practice import diff, meaning, mistakes
from zadan.decisions.practice.coaching import AFTER_THE_FIX, decoded
from zadan.decisions.practice.languages import is_written_in, script_of
from zadan.values.corrections import Correction, Mistake, Piece
from zadan.values.room import Practice

Trust = Literal["none", "grammar", "full"]
"""With "grammar", a model may mend endings and small words, but neither choose words nor give reasons."""

RECOMMENDED = "local:HuggingFaceTB/SmolLM3-3B"
LONGEST_REASON = 300
MOST_CHANGED = 0.5


class _Answer(Struct):
    corrected: str
    kind: str = ""
    reason: str = ""


def trust_in(spec: str, language: str) -> Trust:
    """Judge a model by its name, which for open models usually gives its size."""
    size = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z])", spec.lower().rpartition("/")[2])
    billions = size and float(size[1]) / (1 if size[2] == "b" else 1000)
    if re.search("smollm(?!3)", spec.lower()) or (billions and billions < 2):
        return "none"
    is_small = billions < 10 if billions else spec.startswith(("local:", "ollama:"))
    if is_small:  # Only in these languages are there rules to hold a small model's fixes against.
        return "grammar" if language in ("en", "ja", "ko") else "none"
    return "full"


def recommended_for(language: str) -> str:
    return RECOMMENDED if trust_in(RECOMMENDED, language) != "none" else "ollama:gemma3:12b"


def correction_of(
    message_id: int, line: str, answer: str, practice: Practice, trust: Trust
) -> Correction | None:
    """Turn a model's answer into a correction, if it is a small change that keeps the line's meaning."""
    if trust != "full":
        answer = answer.partition(AFTER_THE_FIX)[0].rstrip(" \n,}") + "}"
    said, language = decoded(answer, _Answer), practice.language
    if said is None or said.kind == "none":
        return None
    kind: Mistake | None = next((each for each in get_args(Mistake) if each == said.kind.lower()), None)
    pieces = _mend(line, said.corrected, language, may_reword=kind in ("word", "spelling", "form", "tense"))
    if not pieces:
        return None
    if kind and (reason := _readable(said.reason, practice.native)):
        return Correction(message_id=message_id, pieces=pieces, kind=kind, reason=reason)
    if found := mistakes.finding(pieces, language):
        reason = mistakes.reason(found, practice.native)
        return Correction(message_id=message_id, pieces=pieces, kind=found.kind, reason=reason)
    return None


def _mend(line: str, fix: str, language: str, *, may_reword: bool) -> tuple[Piece, ...]:
    if len(fix) > 2 * len(line) + 20 or not is_written_in(fix, language):
        return ()
    pieces = meaning.without_style(diff.pieces(line, _one_line(fix)), language)
    sizes = [max(len(diff.tokens(p.old)), len(diff.tokens(p.new))) for p in pieces if p.old != p.new]
    is_small = 0 < sum(sizes) <= max(len(diff.tokens(line)) * MOST_CHANGED, 2)
    mended = "".join(piece.new for piece in pieces)
    return pieces if is_small and meaning.is_kept(line, mended, language, may_reword=may_reword) else ()


def _readable(reason: str, native: str) -> str:
    is_readable = len(reason) <= LONGEST_REASON and re.search(f"[{script_of(native)}]", reason)
    return _one_line(reason) if is_readable else ""


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())
