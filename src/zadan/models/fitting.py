"""Rewriting a request so that it asks only for what the model accepts, and loses as little as it can."""

import textwrap

import msgspec
from msgspec.structs import replace

from zadan.models.habits import SAMPLING, Habits
from zadan.values.model import Request, Sampling
from zadan.values.prompt import Prompt, ToolResult, Turn

_MOST_STOPS = 4
_BEYOND_PLAIN_TEXT = frozenset({"tools", "schema", "pictures"})


def refusals(habits: Habits, api: str) -> frozenset[str]:
    if api == "responses":
        return habits.refused | {"stop", "presence_penalty", "frequency_penalty"}
    return habits.refused | _BEYOND_PLAIN_TEXT if api == "completions" else habits.refused


def fit(request: Request, habits: Habits) -> Request:
    refused = refusals(habits, habits.api_for(request))
    prompt, tools, schema = request.prompt, request.tools, request.schema
    if "tools" in refused or (request.words_only and "tool_choice" in refused):
        tools = ()
    if prompt.steps and not tools:
        # Results that were meant for messages of their own are quoted, so that none passes for a speaker.
        quote = "> " if request.tools else ""
        results = (told(result, quote) for step in prompt.steps for result in step.results)
        prompt = _add_to_tail(replace(prompt, steps=()), *results)
    if schema and "schema" in refused:
        written = msgspec.json.encode(schema).decode()
        prompt, schema = _add_to_tail(prompt, f"Answer only with JSON that fits this schema: {written}"), None
    if "pictures" in refused:
        prompt = replace(prompt, turns=tuple(map(_unseen, prompt.turns)))
    if prompt.system and "system" in refused:
        first, *rest = prompt.turns
        first = replace(first, text=f"{prompt.system}\n\n{first.text}")
        prompt = replace(prompt, system="", turns=(first, *rest))
    sampling = _fit_sampling(request.sampling, refused, habits.reasoning_tokens)
    return replace(request, prompt=prompt, sampling=sampling, tools=tools, schema=schema)


def _fit_sampling(sampling: Sampling, refused: frozenset[str], reasoning_tokens: int) -> Sampling:
    stops = tuple(stop for stop in sampling.stop or () if stop.strip())[:_MOST_STOPS]
    limit = sampling.max_tokens and sampling.max_tokens + reasoning_tokens
    dropped = dict.fromkeys(refused.intersection((*SAMPLING, "stop", "max_tokens")))
    return replace(sampling, **{"stop": stops or None, "max_tokens": limit, **dropped})


def _add_to_tail(prompt: Prompt, *texts: str) -> Prompt:
    return replace(prompt, tail="\n\n".join(filter(None, (prompt.tail, *texts))))


def told(result: ToolResult, quote: str = "") -> str:
    """Put a tool's result in words, for a model that has no place for one."""
    call, outcome = result.call, "failed" if result.failed else "returned"
    return f"[The tool {call.name}({call.arguments}) {outcome}:]\n{textwrap.indent(result.text, quote)}"


def _unseen(turn: Turn) -> Turn:
    if not turn.pictures:
        return turn
    return Turn(turn.role, "[A picture was shown, which you cannot see.]\n" + turn.text)
