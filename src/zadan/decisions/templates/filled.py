"""From a template whose gaps are filled to a prompt that every model server accepts."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from zadan.decisions.templates.grammar import Role
from zadan.values.errors import InvalidInput
from zadan.values.prompt import Prompt, Turn

MAX_LENGTH = 20_000_000
_GO_ON = Turn("user", "[Go on.]")

Piece = str | Role


def as_prompt(pieces: Sequence[Piece]) -> Prompt:
    """Merge neighbours of one role. Only what comes before the first turn can be the system text."""
    check_length(pieces)
    said = _messages(pieces)
    first = next((at for at, (role, _) in enumerate(said) if role != "system"), max(len(said) - 1, 0))
    turns = [
        Turn("assistant" if is_reply else "user", "\n\n".join(text for _, text in run))
        for is_reply, run in groupby(said[first:], lambda message: message[0] == "assistant")
    ]
    if not turns:
        raise InvalidInput(
            "The template comes out empty. Write a prompt in it, or give its variables values."
        )
    opening, ending = ([_GO_ON] if turns[end].role == "assistant" else [] for end in (0, -1))
    return Prompt(system="\n\n".join(text for _, text in said[:first]), turns=(*opening, *turns, *ending))


def check_length(pieces: Iterable[object]) -> None:
    """Refuse, before it is put together, a text that repeats a large value many times."""
    if sum(len(piece) for piece in pieces if isinstance(piece, str)) > MAX_LENGTH:
        raise InvalidInput(f"The filled template is over {MAX_LENGTH:,} characters. Use shorter values.")


def _messages(pieces: Sequence[Piece]) -> list[tuple[str, str]]:
    # Text outside any element is the system's before the first one, and the user's after it.
    messages: list[tuple[str, list[str]]] = [("system", [])]
    for piece in pieces:
        if isinstance(piece, Role):
            messages.append((piece.name or "user", []))
        else:
            messages[-1][1].append(piece)
    return [(role, text) for role, texts in messages if (text := "".join(texts).strip())]
