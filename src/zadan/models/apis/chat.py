"""Chat Completions, which OpenAI defined and nearly every server speaks with an accent."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from zadan.models import reading
from zadan.models.apis.calls import CallPiece, Calls
from zadan.models.apis.parts import Json, arguments_text, cache_options, data_url, effort, messages, present
from zadan.models.failures import Failure
from zadan.models.habits import Habits
from zadan.values.messages import Picture, Usage
from zadan.values.model import Request
from zadan.values.prompt import ToolCall, ToolStep

PATH = "/chat/completions"


def write(request: Request, habits: Habits) -> Json:
    steps = (message for step in request.prompt.steps for message in _step(step))
    tools = [{"type": "function", "function": msgspec.structs.asdict(tool)} for tool in request.tools]
    schema = {"type": "json_schema", "json_schema": {"name": "answer", "schema": request.schema}}
    return settings(request, habits) | present(
        messages=[*messages(request, habits, "text", _picture), *steps],
        tools=tools or None,
        tool_choice="none" if tools and request.words_only else None,
        response_format=schema if request.schema else None,
        reasoning_effort=effort(habits),
        store=False if habits.may_store else None,
        prompt_cache_options=cache_options(habits),
        **{habits.limit_field: request.sampling.max_tokens},
    )


def settings(request: Request, habits: Habits) -> Json:
    sampling = request.sampling
    return present(
        stream_options=None if "stream_options" in habits.refused else {"include_usage": True},
        temperature=sampling.temperature,
        top_p=sampling.top_p,
        presence_penalty=sampling.presence_penalty,
        frequency_penalty=sampling.frequency_penalty,
        stop=sampling.stop,
    )


def _picture(picture: Picture) -> Json:
    return {"type": "image_url", "image_url": {"url": data_url(picture)}}


def _step(step: ToolStep) -> Iterator[Json]:
    opaque: tuple[Json, Json] = step.opaque or ({}, {})
    on_message, on_calls = opaque
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": arguments_text(call)},
        }
        | on_calls.get(call.id, {})
        for call in (result.call for result in step.results)
    ]
    yield {"role": "assistant", "content": step.text, "tool_calls": calls, **on_message}
    for result in step.results:
        yield {"role": "tool", "tool_call_id": result.call.id, "content": result.text}


class _Delta(Struct):
    content: str | list[Json] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: str | None = None
    reasoning_details: list[Json] | None = None
    tool_calls: list[CallPiece] | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    message: _Delta | None = None  # From a server that does not stream.
    text: str | None = None  # From /completions.
    finish_reason: str | None = None


class _Counts(Struct):
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cache_n: int | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Counts | None = None
    completion_tokens_details: _Counts | None = None
    prompt_cache_hit_tokens: int | None = None


class _Groq(Struct):
    usage: _Usage | None = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    x_groq: _Groq | None = None
    timings: _Counts | None = None
    error: Any = None
    object: str | None = None


_decode = msgspec.json.Decoder(_Chunk).decode


class Reader(reading.Reader):
    def __init__(self, stops: tuple[str, ...] = ()) -> None:
        super().__init__(stops)
        self._calls = Calls()
        self._reasoning: list[str] = []
        self._details: list[Json] = []

    def read(self, event: bytes) -> str:
        if event == b"[DONE]":
            self.closed, self.reason = True, self.reason or "stop"
            return ""
        chunk = _decode(event)
        if chunk.error or chunk.object == "error":
            raise Failure.from_error(msgspec.json.decode(event))
        if usage := chunk.usage or (chunk.x_groq and chunk.x_groq.usage):
            self._count(usage, chunk.timings or _Counts())
        if not chunk.choices:
            return ""
        choice = chunk.choices[0]
        self.reason = self.reason or choice.finish_reason or None
        delta = choice.delta or choice.message
        return self._text(delta) if delta else choice.text or ""

    def _text(self, delta: _Delta) -> str:
        if delta.reasoning or delta.reasoning_content:
            self.reasoned = True
        if delta.reasoning_content is not None:  # DeepSeek wants it back even when it is empty.
            self._reasoning.append(delta.reasoning_content)
        for detail in delta.reasoning_details or ():
            self._add_detail(detail)
        for piece in delta.tool_calls or ():
            self._calls.add(piece)
        if isinstance(delta.content, list):
            self.reasoned |= any(part.get("type") == "thinking" for part in delta.content)
            return "".join(str(part.get("text", "")) for part in delta.content if part.get("type") == "text")
        return delta.content or delta.refusal or ""

    def _add_detail(self, piece: Json) -> None:
        """Join OpenRouter's pieces of reasoning, as their signature is over the whole."""
        last = self._details[-1] if self._details else {}
        if not last or "data" in piece or any(last.get(key) != piece.get(key) for key in ("type", "index")):
            self._details.append(piece)
            return
        for key, value in piece.items():
            if value:
                last[key] = f"{last.get(key) or ''}{value}" if key in ("text", "summary") else value

    def _count(self, usage: _Usage, timings: _Counts) -> None:
        cached = (usage.prompt_tokens_details or _Counts()).cached_tokens
        cached = cached or usage.prompt_cache_hit_tokens or timings.cache_n
        self.usage = Usage(usage.prompt_tokens or 0, usage.completion_tokens or 0, cached or 0)
        self.reasoned |= bool((usage.completion_tokens_details or _Counts()).reasoning_tokens)

    def calls(self) -> tuple[tuple[ToolCall, ...], Any]:
        calls, on_calls = self._calls.whole()
        reasoning = "".join(self._reasoning) if self._reasoning else None
        on_message = present(reasoning_content=reasoning, reasoning_details=self._details or None)
        return calls, (on_message, on_calls) if calls and (on_message or on_calls) else None
