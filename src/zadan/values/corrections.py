"""What the coach makes of a learner's line."""

from typing import Literal

from msgspec import Struct

Mistake = Literal[
    "tense", "particle", "article", "preposition", "agreement", "form", "order", "word", "spelling"
]


class Piece(Struct, frozen=True):
    """A stretch of the line as it was written, and as it should be. Most are the same both ways."""

    old: str
    new: str


class Correction(Struct, frozen=True, kw_only=True):
    message_id: int
    pieces: tuple[Piece, ...]
    kind: Mistake
    reason: str  # In the learner's own language.

    @property
    def original(self) -> str:
        return "".join(piece.old for piece in self.pieces)

    @property
    def corrected(self) -> str:
        return "".join(piece.new for piece in self.pieces)
