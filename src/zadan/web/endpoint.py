"""A route as a typed function, so that reading a request and describing it can't drift apart.

A handler's parameters say what it takes: `request`, `visit`, `room` (named in the path), `body` (JSON),
and any others from the path or the query. It returns a value to send as JSON, None, or a `Response`.
"""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import Any
from urllib.parse import unquote

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from zadan.files import MEGABYTE
from zadan.values.errors import InvalidInput
from zadan.web.errors import Refused
from zadan.web.responses import json_response
from zadan.web.visit import visit_of

MAX_BODY = MEGABYTE


class Endpoint(Route):
    def __init__(
        self,
        method: str,
        path: str,
        handler: Callable[..., Awaitable[Any]],
        *,
        status: int = 200,
        limit: int = MAX_BODY,
        headers: tuple[str, ...] = (),  # Those that the handler reads.
        takes: str | None = None,  # A media type, for a handler that reads the body itself.
        gives: tuple[str, Any] | None = None,  # A media type and a shape, for one that returns a Response.
    ) -> None:
        super().__init__(path, self._answer, methods=[method], name=handler.__name__)
        self.method, self.handler, self.limit = method, handler, limit
        self.headers, self.takes, self.gives = headers, takes, gives
        self.signature = inspect.signature(handler)
        self.status = 204 if self.signature.return_annotation is None and status == 200 else status

    async def _answer(self, request: Request) -> ASGIApp:
        _refuse_declared_excess(request, self.limit)
        async with AsyncExitStack() as held:
            if self.gives and self.gives[0] == "text/event-stream":
                held.enter_context(visit_of(request).site.registry.streams.counting_one())
            arguments = {
                name: await self._argument(parameter, request, held)
                for name, parameter in self.signature.parameters.items()
            }
            result = await self.handler(**arguments)
            if isinstance(result, Response):
                return partial(_send_holding, result, held.pop_all())
        return Response(status_code=self.status) if result is None else json_response(result, self.status)

    async def _argument(self, parameter: inspect.Parameter, request: Request, held: AsyncExitStack) -> Any:
        match parameter.name:
            case "request":
                return request
            case "visit":
                return visit_of(request)
            case "room":
                return await held.enter_async_context(
                    visit_of(request).room(unquote(request.path_params["room"]))
                )
            case "body":
                return await read_json(request, parameter.annotation, self.limit)
            case name if name in request.path_params:
                return _converted(unquote(request.path_params[name]), parameter)
            case name if name in request.query_params:
                return _converted(request.query_params[name], parameter)
            case name if parameter.default is parameter.empty:
                raise InvalidInput(f"The query has no {name}. Add ?{name}=… to the address.")
        return parameter.default


async def _send_holding(
    response: Response, held: AsyncExitStack, scope: Scope, receive: Receive, send: Send
) -> None:
    """A stream begins after its handler returns. A full server must not close its room in between."""
    async with held:
        await response(scope, receive, send)


async def read_json[T](request: Request, shape: type[T], limit: int = MAX_BODY) -> T:
    body = b"".join([chunk async for chunk in read_chunks(request, limit)])
    try:
        return msgspec.json.decode(body or b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InvalidInput(f"The request's body can't be used: {error}. Send JSON in UTF-8.") from error


async def read_chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    _refuse_declared_excess(request, limit)
    size = 0
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > limit:
                raise _too_large(limit)
            yield chunk
    except ClientDisconnect as error:
        raise InvalidInput("The request was cut off. Send it again.") from error


def _refuse_declared_excess(request: Request, limit: int) -> None:
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)


def _too_large(limit: int) -> Refused:
    return Refused(413, f"That is over the limit of {limit // MEGABYTE} MB. Send something smaller.")


def _converted(text: str, parameter: inspect.Parameter) -> Any:
    try:
        return msgspec.convert(text, parameter.annotation, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"{text[:60]!r} can't be the {parameter.name}: {error}.") from error
