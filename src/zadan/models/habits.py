"""What a model accepts: first guessed from its name, then learnt from what it refuses."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from zadan.models.failures import Failure
from zadan.models.servers import Server
from zadan.values.model import Request

SAMPLING = ("temperature", "top_p", "presence_penalty", "frequency_penalty")

# What can be left out of a request, and how a server's complaint names it. The first match is tried.
_OPTIONAL = {
    "stream_options": r"stream_options|include_usage",
    "markers": r"prompt_cache|cache_control",
    **{setting: setting for setting in SAMPLING},
    "effort": r"effort|reasoning'|does not support thinking",
    "stop": r"\bstop(\b|_seq)",
    "schema": r"response_format|json_schema|output_config|text\.format|structured output|grammar",
    "pictures": r"image|vision|multimodal|content must be a string",
    "tool_choice": r"tool.choice",
    "tools": r"(support\w*|unknown|unrecognized).{0,40}(\btools?\b|function.call)|tool.choice"
    r"|(\btools?\b|function.call).{0,40}(support|requires|not (enabled|allowed|permitted))"
    r"|extra.{0,60}'tools'",
    "system": r"system (role|message|prompt)s? .{0,12}not supported|developer instruction is not enabled",
    "max_tokens": r"max_(completion_|output_)?tokens",
}
_WINDOWS = {
    "gpt-6": 922_000,
    "gpt-5": 272_000,
    "gpt-4.1": 1_000_000,
    "gpt-4o": 128_000,
    "claude-": 200_000,
    "gemini-": 1_000_000,
}


class Habits(Struct, frozen=True, kw_only=True):
    api: str
    tools_api: str | None = None  # Where tools need an API of their own.
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    effort: str | None = None  # As little reasoning as it allows: a chat wants its reply soon.
    markers: Literal["openai", "anthropic"] | None = None  # Whose cache markers it takes.
    may_store: bool = False  # The server may keep a copy of the chat, unless it is told not to.
    reasoning_tokens: int = 0  # Added to the reply limit, once reasoning has been seen to use it up.
    refused: frozenset[str] = frozenset()  # Keys of `_OPTIONAL`.

    def api_for(self, request: Request) -> str:
        return (request.tools and self.tools_api) or self.api

    def without(self, *features: str) -> Habits:
        return replace(self, refused=self.refused.union(features))


def known_window(server: Server, name: str) -> int | None:
    if server.is_ollama or server.name == "lmstudio":
        return 4096  # Their default, past which they drop messages and say nothing.
    if server.name == "deepseek":
        return 1_000_000
    model = name.rpartition("/")[2]
    return next((window for family, window in _WINDOWS.items() if model.startswith(family)), None)


def guess(server: Server, name: str) -> Habits:
    habits = Habits(api=server.api, may_store=server.is_openai)
    if server.api == "anthropic":
        thinks = re.match(r"claude-[a-z]+-[5-9]", name)
        return replace(habits, markers="anthropic", effort="low" if thinks else None).without(*SAMPLING)
    if server.is_ollama:
        return habits.without("tool_choice")
    if server.name == "openrouter":
        return replace(habits, markers="anthropic" if name.startswith("anthropic/") else None)
    if server.name == "deepseek":
        return habits.without("pictures", "schema")
    if server.is_openai or server.name == "azure" or re.match(r"(gpt-|o)\d", name):
        return _guess_gpt(replace(habits, limit_field="max_completion_tokens"), server, name)
    return habits


def _guess_gpt(habits: Habits, server: Server, name: str) -> Habits:
    found = re.match(r"gpt-(\d)(?:\.(\d+))?(?!\d)", name)
    version = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    if version < (5, 1):
        return habits
    marks = version >= (5, 6) and (server.is_openai or server.name == "openai")
    habits = replace(habits, markers="openai" if marks else None).without("stop")
    if "-pro" in name or "-codex" in name:
        return replace(habits, api="responses").without(*SAMPLING)
    if "astra" in name or ("sol" in name and version > (6, 0)):
        return replace(habits, effort="low", tools_api="responses").without(*SAMPLING)
    return replace(habits, effort="none")


def amendments(habits: Habits, failure: Failure, request: Request) -> Iterator[Habits]:
    """Suggest changes that might get round a refusal, the likeliest first."""
    if failure.status not in (400, 404, 415, 422, 500, 501) or failure.overflow:
        return
    if failure.says("tools with reasoning_effort"):
        yield replace(habits, effort="none")
        yield replace(habits, tools_api="responses")
    if failure.says(r"only supported in v1/responses|this is a chat model") or (
        habits.api == "completions" and failure.says("not supported in the v1/completions")
    ):
        yield replace(habits, api="responses")
    if failure.says(r"not a chat model|must provide a chat template|does not support chat"):
        yield replace(habits, api="completions")
    if failure.says(r"max_(completion_)?tokens") and not failure.says(r"too large|at most|less than|range"):
        yield replace(habits, limit_field="max_tokens")
        yield replace(habits, limit_field="max_completion_tokens")
    for feature, complaint in _OPTIONAL.items():
        if failure.says(complaint) and (feature != "tool_choice" or request.words_only):
            yield habits.without(feature)
