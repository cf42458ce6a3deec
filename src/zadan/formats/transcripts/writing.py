"""Writing a room out. Each writer gives its text in pieces, so that a large room is never held whole."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, tzinfo
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions.visibility import witnessed
from zadan.values.cast import Cast
from zadan.values.messages import Message, ToolUse
from zadan.values.room import Setup
from zadan.values.transcript import NARRATOR, Entry, Summary

ROOM_FILE_VERSION = 1

# What a terminal would act on, and what would turn the rest of a line around.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]")


class Outgoing(Struct, frozen=True):
    name: str
    setup: Setup
    zone: tzinfo
    entries: Iterable[Entry]
    summaries: tuple[Summary, ...] = ()

    @property
    def messages(self) -> Iterator[Message]:
        return (entry.message for entry in self.entries if entry.current)


def public(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Leave out whispers, and all of a tool call but the tool's name."""
    for entry in entries:
        if not entry.message.whisper:
            tools = tuple(ToolUse(use.id, use.name, {}, "", use.failed) for use in entry.message.tools)
            yield replace(entry, message=replace(entry.message, tools=tools, recalled=()))


def remarks(message: Message, cast: Cast) -> list[str]:
    """Say what a reader could not tell from the words alone."""
    said = []
    if message.whisper:
        hearers = [each for each in cast.characters if witnessed(each.id, message.audience)]
        names = ", ".join(each.name for each in hearers if each.id != message.author_id) or cast.user.name
        said.append(f"whisper to {names}" if hearers else "hidden from the characters")
    if message.status != "complete":
        said.append("cut short" if message.status == "interrupted" else "failed")
    return said


def call(use: ToolUse) -> str:
    return f"{use.name} {_json(use.arguments)}" if use.arguments else use.name


def _text(room: Outgoing) -> Iterator[str]:
    for day, messages in itertools.groupby(room.messages, lambda each: each.at.astimezone(room.zone).date()):
        yield f"-- {day} --\n"
        for message in messages:
            label = " ".join([message.author, *(f"({each})" for each in remarks(message, room.setup.cast))])
            # Indenting keeps a line of the text from passing for another speaker's.
            body = "\n    ".join([*message.text.splitlines(), *_attachments(message)])
            yield _CONTROLS.sub(
                "", f"#{message.id} {message.at.astimezone(room.zone):%H:%M} {label}: {body}\n"
            )


def _markdown(room: Outgoing) -> Iterator[str]:
    yield f"# {_literal(room.setup.cast.title or room.name)}\n"
    for message in room.messages:
        details = [f"{message.at.astimezone(room.zone):%Y-%m-%d %H:%M}", *remarks(message, room.setup.cast)]
        lines = [*_without_html(message.text), *map(_literal, _attachments(message))]
        # A quotation ends whatever the text left open, and keeps it from passing for another speaker's.
        body = "  \n".join(f"> {line}" for line in lines)
        yield _CONTROLS.sub(
            "", f"\n**{_literal(message.author)}** · {_literal(' · '.join(details))}\n\n{body}\n"
        )


def _without_html(text: str) -> list[str]:
    """Keep a text's emphasis and code, and make other viewers show its tags and tildes as typed."""
    from zadan.formats.markdown import MAX_LENGTH, parser

    lines = _CONTROLS.sub("", text).split("\n")
    tokens = parser().parse("\n".join(lines)) if "```" in text and len(text) <= MAX_LENGTH else []
    fences = [each.map for each in tokens if each.type == "fence" and each.map and not each.level]
    code = {number for start, end in fences for number in range(start, end)}
    return [line if number in code else _escaped(line) for number, line in enumerate(lines)]


def _escaped(line: str) -> str:
    # A backtick in a link's address would change which of the others pair up.
    kept = r"\\." if "](" in line else r"\\.|`[^`|]+`(?!`)"
    return re.sub(rf"({kept})|[`<~]|(?<=!)\[|(?<=\]):", lambda found: found[1] or "\\" + found[0], line)


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>~#&|])", r"\\\1", " ".join(text.split()))


def _attachments(message: Message) -> list[str]:
    used = [f"used {call(use)}" + (f": {use.result}" if use.result else "") for use in message.tools]
    shown = [f"picture: {picture.name}" for picture in message.pictures]
    return [f"[{' '.join(each.split())}]" for each in (*shown, *used)]


def _html(room: Outgoing) -> Iterator[str]:
    from zadan.formats.transcripts.page import write_page

    return write_page(room)


def _json_lines(room: Outgoing) -> Iterator[str]:
    return (message.to_json() + "\n" for message in room.messages)


def _whole_room(room: Outgoing) -> Iterator[str]:
    from zadan.formats.transcripts.portable import portable

    header = {
        "name": room.name,
        "setup": portable(room.setup, lambda note: None),
        "summaries": room.summaries,
    }
    yield f'{{"zadan":{ROOM_FILE_VERSION},{_json(header)[1:]}\n'
    for entry in room.entries:
        yield entry.message.to_json()[:-1] + ("}\n" if entry.current else ',"current":false}\n')
    yield '{"zadan":"end"}\n'  # Without it, a file that was cut off between two lines would look whole.


def _sillytavern(room: Outgoing) -> Iterator[str]:
    cast = room.setup.cast
    names = {"user_name": cast.user.name, "character_name": cast.characters[0].name}
    yield _json(names | {"create_date": _utc(datetime.now(UTC)), "chat_metadata": {}}) + "\n"
    for _, group in itertools.groupby(room.entries, lambda entry: entry.message.parent):
        siblings = list(group)
        for shown in (entry.message for entry in siblings if entry.current):
            swipes = [entry.message for entry in siblings if _is_swipe_of(shown, entry.message)]
            yield _json(_tavern_line(shown, cast) | _swipes(shown, swipes)) + "\n"


def _is_swipe_of(shown: Message, other: Message) -> bool:
    return (other.author_id, other.audience) == (shown.author_id, shown.audience)


def _tavern_line(message: Message, cast: Cast) -> dict[str, Any]:
    extra: dict[str, Any] = {"type": "narrator"} if message.author_id == NARRATOR else {}
    listeners = [each.name for each in cast.characters if witnessed(each.id, message.audience)]
    if message.whisper or len(listeners) < len(cast.characters):
        extra["zadan"] = {"audience": listeners, "whisper": message.whisper}
    line = {
        "name": message.author,
        "is_user": message.author_id == cast.user.id,
        "is_system": message.whisper,  # SillyTavern has no whispers, and hides these from every character.
        "send_date": _utc(message.at),
        "mes": message.text,
        "extra": extra,
    }
    is_in_group = len(cast.characters) > 1 and any(each.id == message.author_id for each in cast.characters)
    return line | {"original_avatar": f"{message.author}.png"} if is_in_group else line


def _swipes(shown: Message, swipes: list[Message]) -> dict[str, Any]:
    if len(swipes) < 2:
        return {}
    return {
        "swipe_id": swipes.index(shown),
        "swipes": [each.text for each in swipes],
        "swipe_info": [{"send_date": _utc(each.at), "extra": {}} for each in swipes],
    }


def _utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _json(value: object) -> str:
    return msgspec.json.encode(value, order="deterministic").decode()


WRITERS: dict[str, Callable[[Outgoing], Iterator[str]]] = {
    "text": _text,
    "md": _markdown,
    "html": _html,
    "jsonl": _json_lines,
    "sillytavern": _sillytavern,
    "zadan": _whole_room,
}
