"""A request, as plain turns and llama.cpp's sampling options."""

import re
from typing import Any

from msgspec.structs import asdict

from zadan.models.fitting import told
from zadan.models.local.shelf import prompts_folder
from zadan.models.local.wire import Generate
from zadan.values.model import Request
from zadan.values.prompt import Prompt

_EXACT = {"temperature": 0, "max_tokens": 2048}
_CHATTY = _EXACT | {"temperature": 0.5, "top_p": 0.9, "top_k": 40, "min_p": 0.1}
# A penalty on repeated phrases, since one on single tokens wears down names and particles. It is flat,
# so it stops a model from parroting but not from quoting what it was asked to.
_NO_LOOPS = {"dry_multiplier": 1.5, "dry_base": 1.0, "dry_allowed_length": 8, "dry_penalty_last_n": 1024}
# Left free, a model can fill its whole reply with white space. "lenient" skips keywords that llama.cpp
# can't enforce, where it would otherwise drop the whole schema.
_JSON_STYLE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}


def job_for(request: Request) -> Generate:
    return Generate(
        messages=[{"role": role, "content": _encodable(text)} for role, text in _turns(request.prompt)],
        prefill=_encodable(request.prompt.prefill) if request.schema is None else "",
        options=_options(request),
        background=request.background,
        folder=str(prompts_folder(request.cache_key)) if request.cache_key else None,
    )


def _turns(prompt: Prompt) -> list[tuple[str, str]]:
    turns: list[tuple[str, str]] = [("system", prompt.system)] if prompt.system else []
    turns += [(turn.role, turn.text) for turn in prompt.turns[:-1]]
    last = [prompt.turns[-1].text, prompt.tail]
    for step in prompt.steps:
        # A call that is shown as the assistant's own words teaches a small model to write calls as its reply.
        if step.text.strip():
            turns += [("user", _joined(last)), ("assistant", step.text)]
            last = []
        last += map(told, step.results)
    return [*turns, ("user", _joined(last))]


def _joined(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _options(request: Request) -> dict[str, Any]:
    chosen = {name: value for name, value in asdict(request.sampling).items() if value is not None}
    if request.schema is not None:
        return _EXACT | chosen | {"json_schema": _enforceable(request.schema) | {"x-guidance": _JSON_STYLE}}
    may_quote = request.background or request.prompt.steps  # Summaries and tool results need exact copies.
    own_penalty = "presence_penalty" in chosen or "frequency_penalty" in chosen
    return _CHATTY | ({} if may_quote or own_penalty else _NO_LOOPS) | chosen


def _enforceable(schema: Any) -> Any:
    """Leave out patterns that look around or refer back, for which llama.cpp drops the whole schema."""
    if isinstance(schema, list):
        return [_enforceable(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    pattern = schema.get("pattern")
    is_too_hard = isinstance(pattern, str) and re.search(r"\(\?<?[=!]|\\[1-9bB]", pattern)
    return {key: _enforceable(value) for key, value in schema.items() if key != "pattern" or not is_too_hard}
