"""Anthropic's Messages API."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from zadan.models import reading
from zadan.models.apis.parts import Json, arguments_object, base64, effort, messages, present
from zadan.models.failures import Failure
from zadan.models.habits import Habits
from zadan.values.messages import Picture, Usage
from zadan.values.model import Request
from zadan.values.prompt import ToolCall, ToolStep

PATH = "/messages"
DEFAULT_LIMIT = 8192  # The API demands one, and counts thinking in it.


def write(request: Request, habits: Habits) -> Json:
    turns = messages(request, habits, "text", _picture)
    system = turns.pop(0)["content"] if request.prompt.system else None
    tools = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
        for tool in request.tools
    ]
    schema = {"type": "json_schema", "schema": request.schema} if request.schema else None
    return present(
        system=system,
        messages=turns + [message for step in request.prompt.steps for message in _step(step)],
        max_tokens=request.sampling.max_tokens or DEFAULT_LIMIT,
        stop_sequences=request.sampling.stop,
        tools=tools or None,
        tool_choice={"type": "none"} if tools and request.words_only else None,
        output_config=present(effort=effort(habits), format=schema) or None,
    )


def _picture(picture: Picture) -> Json:
    source = {"type": "base64", "media_type": picture.media_type, "data": base64(picture)}
    return {"type": "image", "source": source}


def _tool_use(call: ToolCall) -> Json:
    arguments = arguments_object(call.arguments) or {}
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}


def _step(step: ToolStep) -> Iterator[Json]:
    text = [{"type": "text", "text": step.text}] if step.text.strip() else []
    # Thinking is signed together with all that came before it, so the turn goes back as it came.
    yield {"role": "assistant", "content": step.opaque or text + [_tool_use(r.call) for r in step.results]}
    results = [
        {"type": "tool_result", "tool_use_id": r.call.id, "content": r.text, "is_error": r.failed}
        for r in step.results
    ]
    yield {"role": "user", "content": results}


class _Delta(Struct):
    text: str = ""
    thinking: str = ""
    signature: str = ""
    partial_json: str = ""
    stop_reason: str | None = None


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _Message(Struct):
    usage: _Usage | None = None


class _Event(Struct):
    type: str = ""
    index: int = 0
    delta: _Delta | None = None
    content_block: Json | None = None
    message: _Message | None = None
    usage: _Usage | None = None
    error: Any = None


_decode = msgspec.json.Decoder(_Event).decode


class Reader(reading.Reader):
    def __init__(self, stops: tuple[str, ...] = ()) -> None:
        super().__init__(stops)
        self._blocks: dict[int, Json] = {}
        self._deltas: defaultdict[int, list[_Delta]] = defaultdict(list)
        self._counts: defaultdict[str, int] = defaultdict(int)

    def read(self, event: bytes) -> str:
        read = _decode(event)
        if read.error:
            raise Failure.from_error(read.error)
        if usage := read.usage or (read.message and read.message.usage):
            self._count(usage)
        if read.type == "message_stop":
            self.closed, self.reason = True, self.reason or "end_turn"
        elif read.type == "message_delta" and read.delta:
            self.reason = read.delta.stop_reason or self.reason
        elif read.content_block:
            self._blocks[read.index] = read.content_block
            self.reasoned |= read.content_block.get("type") in ("thinking", "redacted_thinking")
            return str(read.content_block.get("text") or "")
        elif read.delta:
            self._deltas[read.index].append(read.delta)
            return read.delta.text
        return ""

    def _count(self, usage: _Usage) -> None:
        counts = self._counts
        counts.update(present(**msgspec.structs.asdict(usage)))
        cached = counts["cache_read_input_tokens"]
        whole = counts["input_tokens"] + counts["cache_creation_input_tokens"] + cached
        self.usage = Usage(whole, counts["output_tokens"], cached)

    def calls(self) -> tuple[tuple[ToolCall, ...], Any]:
        calls, blocks = [], []
        for index, block in self._blocks.items():
            if block.get("type") == "tool_use":
                arguments = "".join(delta.partial_json for delta in self._deltas[index])
                calls.append(ToolCall(str(block.get("id")), str(block.get("name")), arguments))
                blocks.append(_tool_use(calls[-1]))
            elif (whole := self._whole(index)).get("text", "not text").strip():  # Blank text is refused.
                blocks.append(whole)
        return tuple(calls), blocks if calls and self.reasoned else None

    def _whole(self, index: int) -> Json:
        block = dict(self._blocks[index])
        for field in ("text", "thinking", "signature"):
            added = "".join(getattr(delta, field) for delta in self._deltas[index])
            if added or field in block:
                block[field] = f"{block.get(field) or ''}{added}"
        return block
