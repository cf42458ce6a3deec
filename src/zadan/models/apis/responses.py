"""OpenAI's Responses API, for the models that call tools, or answer at all, only through it."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from zadan.models import reading
from zadan.models.apis.parts import Json, arguments_text, cache_options, data_url, effort, messages, present
from zadan.models.failures import Failure
from zadan.models.habits import Habits
from zadan.values.messages import Picture, Usage
from zadan.values.model import Request
from zadan.values.prompt import ToolCall, ToolStep

PATH = "/responses"
LOWEST_LIMIT = 16


def write(request: Request, habits: Habits) -> Json:
    sampling = request.sampling
    steps = (item for step in request.prompt.steps for item in _step(step))
    tools = [{"type": "function", "strict": False, **msgspec.structs.asdict(tool)} for tool in request.tools]
    schema = {"type": "json_schema", "name": "answer", "schema": request.schema, "strict": False}
    return present(
        input=[*messages(request, habits, "input_text", _picture), *steps],
        store=False,  # By default, OpenAI would keep a copy of the chat.
        include=["reasoning.encrypted_content"] if tools else None,
        tools=tools or None,
        tool_choice="none" if tools and request.words_only else None,
        text={"format": schema} if request.schema else None,
        reasoning=present(effort=effort(habits)) or None,
        prompt_cache_options=cache_options(habits),
        temperature=sampling.temperature,
        top_p=sampling.top_p,
        max_output_tokens=sampling.max_tokens and max(sampling.max_tokens, LOWEST_LIMIT),
    )


def _picture(picture: Picture) -> Json:
    return {"type": "input_image", "image_url": data_url(picture), "detail": "auto"}


def _step(step: ToolStep) -> Iterator[Json]:
    said = [{"role": "assistant", "content": step.text}] if step.text else []
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments_text(call)}
        for call in (result.call for result in step.results)
    ]
    yield from step.opaque or said + calls
    for result in step.results:
        yield {"type": "function_call_output", "call_id": result.call.id, "output": result.text}


class _Cached(Struct):
    cached_tokens: int | None = None


class _Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0
    input_tokens_details: _Cached | None = None


class _Incomplete(Struct):
    reason: str | None = None


class _Response(Struct):
    output: list[Json] | None = None
    usage: _Usage | None = None
    incomplete_details: _Incomplete | None = None
    error: Any = None


class _Event(Struct):
    type: str = "error"
    delta: Any = None
    item: Json | None = None
    response: _Response | None = None


_decode = msgspec.json.Decoder(_Event).decode


class Reader(reading.Reader):
    def __init__(self, stops: tuple[str, ...] = ()) -> None:
        super().__init__(stops)
        self._items: list[Json] = []

    def read(self, event: bytes) -> str:
        match _decode(event):
            case _Event("response.output_text.delta" | "response.refusal.delta", delta=str(text)):
                return text
            case _Event("response.output_item.done", item=dict(item)):
                self._items.append(item)
            case _Event("response.completed" | "response.incomplete", response=_Response() as response):
                self._close(response)
            case _Event("response.failed", response=_Response(error=error)):
                raise Failure.from_error(error)
            case _Event("error"):
                raise Failure.from_error(msgspec.json.decode(event))
        return ""

    def _close(self, response: _Response) -> None:
        self.closed, self.reason = True, (response.incomplete_details or _Incomplete()).reason or "stop"
        self._items = self._items or response.output or []
        self.reasoned = any(item.get("type") == "reasoning" for item in self._items)
        if usage := response.usage:
            cached = (usage.input_tokens_details or _Cached()).cached_tokens
            self.usage = Usage(usage.input_tokens, usage.output_tokens, cached or 0)

    def calls(self) -> tuple[tuple[ToolCall, ...], Any]:
        calls = tuple(
            ToolCall(str(item.get("call_id")), str(item.get("name")), str(item.get("arguments") or ""))
            for item in self._items
            if item.get("type") == "function_call"
        )
        return calls, self._items if calls and self.reasoned else None
