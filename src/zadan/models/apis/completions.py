"""The old /completions API, for base models: they know no roles, and only continue a text."""

from zadan.models.apis.chat import Reader, settings
from zadan.models.apis.parts import Json
from zadan.models.habits import Habits
from zadan.values.model import Request

__all__ = ["PATH", "Reader", "write"]

PATH = "/completions"
DEFAULT_LIMIT = 256  # A base model may never stop, and the server's own default may be 16.


def write(request: Request, habits: Habits) -> Json:
    prompt = request.prompt
    texts = (prompt.system, *(turn.text for turn in prompt.turns), prompt.tail, prompt.prefill.rstrip(" "))
    return settings(request, habits) | {
        "prompt": "\n\n".join(filter(None, texts)),
        "max_tokens": request.sampling.max_tokens or DEFAULT_LIMIT,
    }
