"""How large a prompt may be, and which lines stay when the window steps."""

from collections.abc import Sequence

from zadan.decisions.prompting.script import Line
from zadan.values.errors import ContextOverflow
from zadan.values.memory import MemoryMode
from zadan.values.model import Request

# Tokens of chat beyond the system text, when the user sets no cap.
USUAL_HISTORY = 7500
SMALL_MODEL_HISTORY = 3600
SMALL_MODEL_WINDOW = 16_000
ASSUMED_WINDOW = 32_000

USUAL_REPLY = 1024
# A step re-reads whatever it keeps, so it keeps little where a summary stands in for the rest.
KEPT_WITH_SUMMARY = 0.1
KEPT_WITHOUT = 0.5
NEARLY_FULL = 0.9
FEWEST_KEPT = 4


def prompt_cap(
    context: int | None, window: int | None, mode: MemoryMode, reply: int | None, system: int
) -> int:
    """Give the most tokens that a prompt may have, leaving room in `window` for the reply."""
    if context:
        wanted = context
    elif not mode.summarises:
        wanted = window or ASSUMED_WINDOW
    else:
        wanted = system + (SMALL_MODEL_HISTORY if window and window < SMALL_MODEL_WINDOW else USUAL_HISTORY)
    return min(wanted, window - min(reply or USUAL_REPLY, window // 4)) if window else wanted


def reply_limit(wanted: int | None, window: int | None, prompt: int) -> int | None:
    return min(wanted, max(window - prompt, 16)) if wanted and window else wanted


def window_after(overflow: ContextOverflow, request: Request, assumed: int | None) -> int:
    """Work out a model's context, in zadan's own estimated tokens, from its refusal of `request`."""
    sent, stated = request.prompt.tokens, overflow.window
    if stated and stated < sent + (request.sampling.max_tokens or 0) and stated != assumed:
        return min(stated, assumed or stated)
    # Either the server named no figure, or it counts this text as more tokens than we do.
    return max(int(sent * 0.9), 64)


def size(lines: Sequence[Line]) -> int:
    return sum(line.tokens + line.recalled.tokens for line in lines)


def first_kept(lines: Sequence[Line], target: float, budget: int, fewest: int = 1) -> int:
    """Find where the newest lines start that fit `target`, or the `fewest` newest that fit `budget`."""
    total = 0
    for kept, line in enumerate(reversed(lines)):
        total += line.tokens
        if kept and total > (budget if kept < fewest else min(target, budget)):
            return len(lines) - kept
    return 0
