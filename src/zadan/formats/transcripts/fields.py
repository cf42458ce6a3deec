"""Checking the parts of a message that came from a file."""

from typing import Any

import msgspec
from msgspec.structs import replace

from zadan.formats.json_text import parse_json
from zadan.formats.transcripts.portable import PICTURE_TYPES
from zadan.values.cast import checked_name
from zadan.values.errors import InvalidInput
from zadan.values.messages import Audience, Picture, ToolUse

MAX_TEXT_LENGTH = 5_000_000
MAX_LISTENERS = 200


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def flag(value: object) -> bool:
    return value.strip().lower() not in ("", "false", "no", "0") if isinstance(value, str) else bool(value)


def text(value: object) -> str:
    """Give a message's text, without what no database can hold."""
    if type(value) not in (str, int, float):
        raise InvalidInput("it has no text")
    if len(said := str(value)) > MAX_TEXT_LENGTH:
        raise InvalidInput(f"its text is over the limit of {MAX_TEXT_LENGTH:,} characters")
    return said.replace("\0", "").encode(errors="replace").decode()


def name(value: object) -> str:
    if type(value) not in (str, int) or not str(value).strip():
        raise InvalidInput("it has no author")
    return checked_name(str(value))


def audience(value: object) -> Audience:
    if value is None:
        return None
    listed = value.split(",") if isinstance(value, str) else value
    if not isinstance(listed, list) or len(listed) > MAX_LISTENERS:
        raise InvalidInput(f"its audience is not a list of up to {MAX_LISTENERS} names")
    return frozenset(name(each) for each in listed if each != "")


def pictures(value: object) -> tuple[Picture, ...]:
    found = converted(value, tuple[Picture, ...]) if value else ()
    if any(picture.media_type not in PICTURE_TYPES for picture in found):
        raise InvalidInput("its picture is not a PNG, JPEG, WebP or GIF")
    return found


def tools(value: object) -> tuple[ToolUse, ...]:
    uses = converted(value, tuple[ToolUse, ...]) if value else ()
    is_web = ("http://", "https://")
    return tuple(
        replace(use, sources=tuple(at for at in use.sources if at.startswith(is_web))) for use in uses
    )


def converted(value: object, kind: Any) -> Any:
    """Give `value` as one of zadan's own types, if it fits and the store could read it back."""
    try:
        return msgspec.convert(parse_json(msgspec.json.encode(value).decode(), "it"), kind)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise InvalidInput(f"a field is wrong: {str(error)[:200]}") from error
