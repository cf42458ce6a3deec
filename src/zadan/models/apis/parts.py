"""The pieces of a request that the APIs have in common."""

from base64 import b64encode
from collections.abc import Callable
from typing import Any

import msgspec

from zadan.models.habits import Habits
from zadan.values.messages import Picture
from zadan.values.model import Request
from zadan.values.prompt import ToolCall

Json = dict[str, Any]

_MARKERS = {
    "openai": {"prompt_cache_breakpoint": {"mode": "explicit"}},
    "anthropic": {"cache_control": {"type": "ephemeral"}},
}


def present(**fields: Any) -> Json:
    """Leave out what is not set, since some servers refuse a null."""
    return {name: value for name, value in fields.items() if value is not None}


def effort(habits: Habits) -> str | None:
    return None if "effort" in habits.refused else habits.effort


def cache_options(habits: Habits) -> Json | None:
    """Stop OpenAI from charging to cache the tail, which no later prompt will repeat."""
    return {"mode": "explicit"} if habits.markers == "openai" and "markers" not in habits.refused else None


def messages(request: Request, habits: Habits, text_type: str, show: Callable[[Picture], Json]) -> list[Json]:
    """Write the system text and the turns, each as a plain string unless it needs parts.

    Cache markers end the system text, the last user turn short of its tail, and the user turn before
    that, which is where the previous request's marker stood.
    """
    prompt = request.prompt
    one_off = request.background and len(prompt.turns) == 1
    marker = _MARKERS[habits.markers] if habits.markers and "markers" not in habits.refused else {}

    def content(text: str, pictures: tuple[Picture, ...], marked: bool, tail: str = "") -> str | list[Json]:
        mark = marker if marked and not one_off else {}
        if not (mark or pictures):
            return f"{text}\n\n{tail}" if tail else text
        texts: list[Json] = [{"type": text_type, "text": text, **mark}, {"type": text_type, "text": tail}]
        return [*map(show, pictures), *(part for part in texts if part["text"].strip())]

    written = [{"role": "system", "content": content(prompt.system, (), True)}] if prompt.system else []
    for left, turn in zip(range(len(prompt.turns) - 1, -1, -1), prompt.turns, strict=True):
        pictures = turn.pictures if turn.role == "user" else ()
        tail = "" if left else prompt.tail
        written.append({"role": turn.role, "content": content(turn.text, pictures, left in (0, 2), tail)})
    return written


def base64(picture: Picture) -> str:
    return b64encode(picture.data).decode()


def data_url(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{base64(picture)}"


def arguments_object(arguments: str) -> Json | None:
    try:
        return msgspec.json.decode(arguments, type=Json)
    except ValueError, RecursionError:
        return None


def arguments_text(call: ToolCall) -> str:
    """Servers parse the calls in a request, and would refuse it over one that the model garbled."""
    return call.arguments if arguments_object(call.arguments) else "{}"
