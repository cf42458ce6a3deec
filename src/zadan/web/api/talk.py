"""Saying things, and steering the round."""

import asyncio
from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request

from zadan import commands
from zadan.engine import openings, seeing
from zadan.formats.pictures import picture_from_bytes
from zadan.values.cast import OWNER
from zadan.values.messages import Picture
from zadan.values.tools import Answer
from zadan.web import sending
from zadan.web.api.message_views import MessageView, view_of, views_of
from zadan.web.api.model_names import chosen_model
from zadan.web.registry import OpenRoom
from zadan.web.visit import Visit

MAX_PICTURES = 8


class Attachment(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=255)]
    data: bytes


class Typed(Struct, forbid_unknown_fields=True):
    text: str
    pictures: Annotated[tuple[Attachment, ...], Meta(max_length=MAX_PICTURES)] = ()


class Line(Typed, forbid_unknown_fields=True):
    to: str | None = None  # Makes it a whisper to this character.


class Sent(Struct):
    message: MessageView
    replies: list[MessageView]  # Only with ?wait=true.
    repeated: bool  # The line was stored by an earlier request with the same key.


class Speaker(Struct, forbid_unknown_fields=True):
    name: str | None = None


class Decision(Struct, forbid_unknown_fields=True):
    call_id: str
    answer: Answer


async def send(request: Request, room: OpenRoom, body: Line, wait: bool = False) -> Sent:
    """Say or whisper a line. The answer comes once it is stored, or with wait, once the round has ended."""
    key, pictures = request.headers.get("idempotency-key"), await _pictures(body)
    line, playing = await sending.send(room, body.text, to=body.to, pictures=pictures, key=key)
    replies = []
    if wait:
        replies = await playing.result() if playing else await sending.replies_to(room, line)
    return Sent(view_of(room.room.name, line), await views_of(room, replies), playing is None)


async def run_command(request: Request, visit: Visit, room: OpenRoom, body: Typed) -> commands.Outcome:
    """Take a line as the terminal would: run it if it is a slash command, or else say it."""
    line, key = body.text, sending.checked_key(request.headers.get("idempotency-key"))
    match commands.parse(line):
        case ("model", name) if name:
            line = f"/model {await chosen_model(visit, name, room.state.setup.model)}"
    return await commands.run_line(room.room, line, pictures=await _pictures(body), key=key)


async def retry(room: OpenRoom) -> None:
    """Have the last reply written again."""
    if room.seat != OWNER:
        await room.state.inspect(seeing.require_own_round)
    sending.start(room, openings.retrying)


async def go_on(room: OpenRoom, body: Speaker) -> None:
    """Let the characters talk without the person, starting with one if it is named."""
    sending.start(room, openings.going_on(body.name and room.state.setup.cast.named(body.name).name))


async def stop(room: OpenRoom) -> None:
    """Stop the round in progress. What has been said of a reply is kept."""
    if room.seat != OWNER:
        await room.state.inspect(seeing.require_own_round)
    await room.feed.stop()


async def decide(room: OpenRoom, body: Decision) -> None:
    """Answer a ConsentRequested."""
    await room.feed.decide(body.call_id, body.answer)


async def _pictures(line: Typed) -> list[Picture]:
    return [await asyncio.to_thread(picture_from_bytes, each.name, each.data) for each in line.pictures]
