"""Reading the chat, and changing what has been said."""

from msgspec import Struct
from starlette.responses import Response

from zadan.engine import openings, seeing
from zadan.features import branches
from zadan.values.errors import InvalidInput, NotFound
from zadan.web import responses, sending
from zadan.web.api.message_views import PAGE_LENGTH, MessageView, Page, page_of, view_of, views_of
from zadan.web.api.rooms import Limit
from zadan.web.registry import OpenRoom


class Edit(Struct, forbid_unknown_fields=True):
    text: str
    answer: bool = False  # Have the characters answer it, if it is the person's line.


class Head(Struct, forbid_unknown_fields=True):
    message: int


async def list_messages(
    room: OpenRoom,
    limit: Limit = PAGE_LENGTH,
    before: int | None = None,
    since: int | None = None,
    display: bool = False,
) -> Page:
    """Read the end of the current branch, what comes before a message, or from the message `since` on."""
    if since is not None:
        if before is not None:
            raise InvalidInput("A page is read either back or on. Give before or since, and not both.")
        lines = await room.state.inspect(lambda sql, here: seeing.page_from(sql, here, limit + 1, since))
        return Page(await views_of(room, lines[:limit], display), len(lines) > limit)
    if before is not None:
        await branches.message(room.room, before)
    return await page_of(room, await branches.recent(room.room, limit + 1, before), limit, display)


async def edit_message(room: OpenRoom, message: int, body: Edit) -> MessageView:
    """Start a new branch on which the message has other words."""
    edited = await room.room.edit(message, body.text)
    if body.answer and edited.author_id == room.seat:
        sending.start(room, openings.retrying)
    return view_of(room.room.name, edited)


async def forget_message(room: OpenRoom, message: int) -> None:
    """Erase a message for good."""
    await room.room.forget(message)


async def move_head(room: OpenRoom, body: Head) -> None:
    """Move to the branch that has this message."""
    await branches.switch(room.room, body.message)


async def picture(room: OpenRoom, message: int, index: int) -> Response:
    """Fetch a picture that was sent with a message."""
    pictures = (await branches.message(room.room, message)).pictures
    if not 0 <= index < len(pictures):
        raise NotFound(f"That message has no picture {index}. The first is number 0.")
    return responses.picture(pictures[index].data, pictures[index].media_type)
