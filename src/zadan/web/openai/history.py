"""A request's messages as the lines of a room. Reading pictures is slow work for an event loop."""

import base64
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from urllib.parse import unquote_to_bytes

from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions import speakers
from zadan.engine.memory.views import RECENT
from zadan.engine.requests import checked_text
from zadan.formats.pictures import picture_from_bytes
from zadan.store import tree
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import Cast, Character, Person
from zadan.values.errors import InvalidInput
from zadan.values.messages import Message, Picture
from zadan.web.openai import labels
from zadan.web.openai.shapes import ChatMessage

MAX_PICTURES = 8  # Every request brings all of them again, so older ones are only mentioned.
MAX_LINES = 100_000


class Line(Struct, frozen=True):
    author: Character | Person
    text: str
    pictures: tuple[Picture, ...] = ()
    reason: str = ""


def briefed(cast: Cast, messages: Sequence[ChatMessage]) -> Cast:
    """Add the system messages to a cast, and drop its greetings, which the client never saw."""
    brief = [each.text for each in messages if each.role in ("system", "developer")]
    first, *others = (replace(character, greetings=()) for character in cast.characters)
    if others:
        return replace(cast, characters=[first, *others], scene=_paragraphs(cast.scene, *brief))
    return replace(cast, characters=[replace(first, instructions=_paragraphs(first.instructions, *brief))])


def lines_of(messages: Sequence[ChatMessage], cast: Cast) -> list[Line]:
    lines: list[Line] = []  # Newest first, since those have first claim on the pictures.
    spare = MAX_PICTURES
    for message in reversed(messages):
        if message.role == "assistant":
            lines += reversed(list(_replies(message, cast)))
        elif message.role == "user":
            text, pictures = content_of(message, spare, is_newest=not lines)
            lines += [Line(cast.user, text, pictures)] if text.strip() or pictures or not lines else []
            spare -= len(pictures)
        if len(lines) > MAX_LINES:
            raise InvalidInput(f"The history has over {MAX_LINES:,} lines. Send fewer messages.")
    lines.reverse()
    return [*lines[: -2 * RECENT], *_with_reasons(lines[-2 * RECENT :], cast)]


def content_of(
    message: ChatMessage, spare: int = MAX_PICTURES, *, is_newest: bool = True
) -> tuple[str, tuple[Picture, ...]]:
    urls, text = message.picture_urls, checked_text(message.text, may_be_blank=True)
    if len(urls) <= spare:
        return text, tuple(map(_picture, urls))
    if is_newest:
        raise InvalidInput(f"The message has {len(urls)} pictures. Send up to {MAX_PICTURES} at a time.")
    return f"{text} [shows a picture]".lstrip(), ()


def store(sql: Sql, room: Snapshot, lines: Sequence[Line]) -> None:
    """Fill an empty room."""
    now, audience = datetime.now(UTC), room.setup.audience
    messages = [
        Message(
            id=number,
            parent=number - 1 or None,
            author=line.author.name,
            author_id=line.author.id,
            text=line.text,
            pictures=line.pictures,
            reason=line.reason,
            at=now,
            audience=audience,
            backlog=True,
        )
        for number, line in enumerate(lines, 1)
    ]
    tree.insert(sql, room.id, [(message, message.id) for message in messages])
    tree.move_head(sql, room.id, len(messages) or None)


def _replies(message: ChatMessage, cast: Cast) -> Iterator[Line]:
    by_name = {character.name: character for character in cast.characters}
    sender = (message.name and cast.find(message.name)) or cast.characters[0]
    for name, text in labels.split(checked_text(message.text, may_be_blank=True), by_name, sender.name):
        yield Line(by_name[name], text)


def _with_reasons(lines: Sequence[Line], cast: Cast) -> Iterator[Line]:
    """Tell answers to the person from answers to a character, which sways who speaks next."""
    first: list[speakers.Due] = []
    for line in lines:
        if line.author == cast.user:
            able = cast.characters
            first = speakers.called(line.text, able) or speakers.unprompted(line.text, cast.policy, able, [])
            yield line
        else:
            yield replace(line, reason=first.pop(0).reason if first else "asked")


def _picture(url: str) -> Picture:
    header, _, content = url.strip().partition(",")
    if not header.lower().startswith("data:"):
        raise InvalidInput("zadan never fetches a picture from an address. Send it as a base64 data: URL.")
    try:
        return picture_from_bytes("picture", base64.b64decode(unquote_to_bytes(content)))
    except ValueError as error:
        raise InvalidInput("A picture's data: URL is damaged. Send the whole file in base64.") from error


def _paragraphs(*texts: str) -> str:
    return checked_text("\n\n".join(filter(str.strip, texts)), may_be_blank=True)
