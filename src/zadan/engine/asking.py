"""Requests whose answer is not a line of the chat: a summary, a choice of speaker or of tool."""

from contextlib import aclosing

from zadan.decisions.tokens import count_tokens
from zadan.engine import acting
from zadan.engine.state import RoomState
from zadan.store import rooms
from zadan.values.events import Notice
from zadan.values.messages import Usage
from zadan.values.model import Finish, Model, Request, Restart


async def ask(state: RoomState, model: Model, request: Request) -> str:
    """Get a model's whole answer, and count its tokens against the room."""
    await model.prepare(state.publish)
    pieces: list[str] = []
    usage = None
    async with aclosing(acting.stream(model, request)) as chunks:
        async for chunk in chunks:
            match chunk:
                case str():
                    pieces.append(chunk)
                case Restart():
                    pieces.clear()
                case Notice():
                    state.publish(chunk)
                case Finish():
                    usage = chunk.usage
    text = "".join(pieces).replace("\0", "").strip()
    await state.database.write(rooms.add_usage, state.snapshot.id, usage or estimated_usage(request, text))
    return text


def estimated_usage(request: Request, text: str) -> Usage:
    """Stand in for the figures of a server that sent none, or of a stream that was closed early."""
    return Usage(input=request.prompt.tokens, output=count_tokens(text))
