"""Messages as clients see them."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from msgspec import UNSET, Struct, UnsetType

from zadan.engine import acting, seeing
from zadan.formats.markdown import to_html
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.messages import Message, Status, ToolUse, Usage
from zadan.web.registry import OpenRoom
from zadan.web.responses import segment

PAGE_LENGTH = 50


class PictureLink(Struct):
    name: str
    url: str


class Display(Struct):
    """What it takes to show a message. It is sent only with ?display=true."""

    html: str
    alternatives: list[int]  # The message and its siblings, oldest first.


class MessageView(Struct, kw_only=True):
    id: int
    parent: int | None
    author: str
    author_id: str
    text: str
    at: datetime
    status: Status
    audience: frozenset[str] | None
    whisper: bool
    backlog: bool
    tools: tuple[ToolUse, ...]
    recalled: tuple[int, ...]
    reason: str
    usage: Usage | None
    pictures: list[PictureLink] = []
    display: Display | UnsetType = UNSET


class Page(Struct):
    messages: list[MessageView]  # Oldest first.
    more: bool  # There are older ones, or with ?since=, newer ones.


_COPIED = [name for name in MessageView.__struct_fields__ if name not in ("pictures", "display")]


def view_of(room: str, message: Message) -> MessageView:
    folder = f"/api/rooms/{segment(room)}/messages/{message.id}/pictures"
    pictures = [PictureLink(each.name, f"{folder}/{index}") for index, each in enumerate(message.pictures)]
    return MessageView(**{name: getattr(message, name) for name in _COPIED}, pictures=pictures)


async def views_of(room: OpenRoom, lines: Sequence[Message], display: bool = False) -> list[MessageView]:
    views = [view_of(room.room.name, line) for line in lines]
    if display and lines:
        siblings = await room.state.database.read(acting.carried(_siblings), room.state.snapshot, lines)
        rendered = await asyncio.to_thread(lambda: [to_html(line.text) for line in lines])
        for view, html, alternatives in zip(views, rendered, siblings, strict=True):
            view.display = Display(html, alternatives)
    return views


async def page_of(room: OpenRoom, lines: Sequence[Message], limit: int, display: bool) -> Page:
    """`lines` were read with a limit of one more, which shows whether there are older ones."""
    return Page(await views_of(room, lines[-limit:], display), len(lines) > limit)


def _siblings(sql: Sql, room: Snapshot, lines: Sequence[Message]) -> list[list[int]]:
    return [[each.id for each in seeing.alternatives(sql, room, line)] for line in lines]
