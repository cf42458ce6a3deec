"""Joining the pieces in which Chat Completions servers stream their tool calls."""

from typing import Any

import msgspec
from msgspec import Struct, field

from zadan.values.prompt import ToolCall


class _Function(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class CallPiece(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Any = None  # Gemini's signature.


class _Call(Struct):
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra_content: Any = None


class Calls:
    """Servers number their calls properly, or all as 0, or not at all, so an id outranks an index."""

    def __init__(self) -> None:
        self._calls: list[_Call] = []
        self._by_index: dict[int | None, _Call] = {}
        self._by_id: dict[tuple[int | None, str], _Call] = {}

    def add(self, piece: CallPiece) -> None:
        function = piece.function or _Function()
        arguments = function.arguments
        text = msgspec.json.encode(arguments).decode() if isinstance(arguments, dict) else arguments or ""
        call = self._continued(piece)
        # Without ids of their own, whole calls in a row show only by a second name and object.
        if call is None or (function.name and text.startswith("{") and _is_closed(call)):
            call = _Call()
            self._calls.append(call)
        self._by_index[piece.index] = self._by_index[None] = call
        if piece.id:
            self._by_id[piece.index, piece.id] = self._by_id[None, piece.id] = call
        call.id, call.name = call.id or piece.id or "", function.name or call.name
        call.extra_content = piece.extra_content or call.extra_content
        if text:
            call.arguments.append(text)

    def _continued(self, piece: CallPiece) -> _Call | None:
        latest = self._by_index.get(piece.index)
        if not piece.id or (latest and not latest.id):
            return latest
        return self._by_id.get((piece.index, piece.id))

    def whole(self) -> tuple[tuple[ToolCall, ...], dict[str, dict[str, Any]]]:
        """Give the calls, each with an id of its own, and by id the fields that must go back with them."""
        calls: dict[str, ToolCall] = {}
        extras = {}
        for number, call in enumerate(self._calls):
            id = call.id if call.id and call.id not in calls else f"call{number:05}"
            calls[id] = ToolCall(id, call.name, "".join(call.arguments))
            if call.extra_content:
                extras[id] = {"extra_content": call.extra_content}
        return tuple(calls.values()), extras


def _is_closed(call: _Call) -> bool:
    return bool(call.arguments) and call.arguments[-1].rstrip().endswith("}")
