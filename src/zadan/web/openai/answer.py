"""The HTTP answer to a request for a completion, streamed or whole."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import AbstractAsyncContextManager

import msgspec
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from zadan.values.errors import ZadanError
from zadan.web.errors import error_response, failure
from zadan.web.openai.following import FollowedRound
from zadan.web.openai.shapes import ChatRequest, FinishReason, TokenUsage
from zadan.web.responses import json_response


class Answer(Response):
    """Plays the round while it is being sent, so that its status can wait for the first word."""

    def __init__(self, request: ChatRequest, playing: AbstractAsyncContextManager[FollowedRound]) -> None:
        super().__init__()
        self._playing, self._is_streamed = playing, request.stream
        self._wants_usage = request.stream_options and request.stream_options.include_usage
        self._heading = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "object": "chat.completion.chunk" if request.stream else "chat.completion",
            "created": int(time.time()),
            "model": request.model,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._playing as this:
            await _while_connected(self._send(this, scope, receive, send), receive)

    async def _send(self, this: FollowedRound, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await (self._streamed(this) if self._is_streamed else self._whole(this))
        except ZadanError as error:
            response = error_response(error)
            # OpenAI's libraries would try again, and a stored room would get the line three times.
            response.headers["X-Should-Retry"] = "false"
        await response(scope, receive, send)

    async def _whole(self, this: FollowedRound) -> Response:
        message = {"role": "assistant", "content": await this.whole(), "refusal": None}
        choices = _choices(this.finish_reason, message=message)
        return json_response(self._heading | {"choices": choices, "usage": TokenUsage.of(this.usage)})

    async def _streamed(self, this: FollowedRound) -> Response:
        pieces = this.pieces()
        frames = self._frames(this, await anext(pieces, ""), pieces)
        return StreamingResponse(frames, media_type="text/event-stream")

    async def _frames(
        self, this: FollowedRound, first: str, rest: AsyncIterator[str]
    ) -> AsyncIterator[bytes]:
        yield self._chunk(_choices(delta={"role": "assistant", "content": first}))
        try:
            async for text in rest:
                yield self._chunk(_choices(delta={"content": text}))
        except ZadanError as error:
            yield _frame(failure(error))
            return
        yield self._chunk(_choices(this.finish_reason, delta={}))
        if self._wants_usage:
            yield self._chunk([], TokenUsage.of(this.usage))
        yield b"data: [DONE]\n\n"

    def _chunk(self, choices: list[object], usage: TokenUsage | None = None) -> bytes:
        return _frame(self._heading | {"choices": choices} | ({"usage": usage} if self._wants_usage else {}))


def _choices(finish_reason: FinishReason | None = None, **content: object) -> list[object]:
    return [{"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}]


def _frame(data: object) -> bytes:
    return b"data: %s\n\n" % msgspec.json.encode(data)


async def _while_connected(work: Coroutine[None, None, None], receive: Receive) -> None:
    # The body has been read, so all that is left to receive is the client's going.
    working, leaving = asyncio.create_task(work), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        leaving.cancel()
        if not working.cancel():
            working.result()
