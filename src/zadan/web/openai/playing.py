"""Where a request's round is played: in a stored room, or in one that lasts as long as the request."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from zadan.decisions.prompting.window import ASSUMED_WINDOW
from zadan.engine import openings
from zadan.engine.options import RoomOptions
from zadan.engine.room import AsyncRoom
from zadan.values.cast import Cast
from zadan.values.errors import InvalidInput
from zadan.web.openai import history
from zadan.web.openai.following import FollowedRound
from zadan.web.openai.shapes import ChatRequest
from zadan.web.visit import Visit


@asynccontextmanager
async def stateless(visit: Visit, cast: Cast, request: ChatRequest) -> AsyncIterator[FollowedRound]:
    """Leaving the block stops the round, and nothing of it remains."""
    sampling = request.sampling
    lines = await asyncio.to_thread(history.lines_of, request.messages, cast)
    opening = openings.going_on()
    if lines and lines[-1].author == cast.user:
        last = lines.pop()
        opening = openings.saying(last.text, pictures=last.pictures)
    # With no summary to stand in for older lines, a prompt holds more of them than a stored room's.
    context = visit.site.options.get("context") or visit.settings.context or ASSUMED_WINDOW
    options = visit.options | RoomOptions(db=":memory:", context=context)
    async with AsyncRoom("stateless", history.briefed(cast, request.messages), **options) as room:
        rounds = await room.rounds()
        rounds.is_disposable = True
        await rounds.state.write(lambda sql, here: history.store(sql, here, lines))
        yield FollowedRound(rounds, opening, sampling)


@asynccontextmanager
async def in_room(visit: Visit, name: str, request: ChatRequest) -> AsyncIterator[FollowedRound]:
    """The round belongs to the room, and outlives the block. A new room gets the server's first cast."""
    sampling = request.sampling
    last = next((each for each in reversed(request.messages) if each.role == "user"), None)
    if last is None:
        raise InvalidInput("A stored room takes the last user message, and there is none. Add one.")
    text, pictures = await asyncio.to_thread(history.content_of, last)
    opening = openings.saying(text, pictures=pictures)
    if not await visit.has_room(name):
        gallery = visit.site.gallery
        await visit.create_room(name, await gallery.cast(gallery.names[0]))
    async with visit.room(name) as room:
        yield FollowedRound(room.rounds, opening, sampling)
