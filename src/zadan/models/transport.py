"""The one way to a server: a shared HTTP session, and the rule for trying again."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, suppress
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import msgspec
from yarl import URL

from zadan.models.failures import BROKEN, UNREACHABLE, UNUSABLE, Failure
from zadan.models.reading import MAX_BYTES, Reader
from zadan.models.servers import Server
from zadan.values.events import Notice
from zadan.values.model import Chunk, Restart

RETRIES = 2
FIRST_WAIT = 0.5
LONGEST_WAIT = 120
_ERROR_BYTES = 1 << 16
_HTTP_ERRORS = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, TimeoutError)

_sessions: dict[asyncio.AbstractEventLoop, tuple[aiohttp.ClientSession, asyncio.Task[None]]] = {}


def session() -> aiohttp.ClientSession:
    """Give this event loop's session, which closes itself when the loop's tasks are cancelled."""
    loop = asyncio.get_running_loop()
    if loop not in _sessions:
        client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=60),
            timeout=aiohttp.ClientTimeout(sock_connect=10, sock_read=600),
            cookie_jar=aiohttp.DummyCookieJar(),
            middlewares=_proxying(),
        )
        _sessions[loop] = client, loop.create_task(_close_at_the_end(client), name="zadan HTTP session")
    return _sessions[loop][0]


async def _close_at_the_end(client: aiohttp.ClientSession) -> None:
    loop = asyncio.get_running_loop()
    try:
        await loop.create_future()
    except asyncio.CancelledError:
        del _sessions[loop]
        await client.close()
        raise


def _proxying() -> tuple[aiohttp.ClientMiddlewareType, ...]:
    """Honour the proxy variables. aiohttp's `trust_env` would visit a thread and ~/.netrc on each request."""
    proxies = getproxies()

    @cache
    def proxy_for(scheme: str, host: str) -> URL | None:
        proxy = proxies.get(scheme)
        if not proxy or host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(host):
            return None
        return URL(proxy if "://" in proxy else f"http://{proxy}")

    async def route(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> Any:
        if proxy := proxy_for(request.url.scheme, request.url.host):
            request.update_proxy(proxy, None, None)
        return await send(request)

    return (route,) if proxies.keys() & {"http", "https"} else ()


async def get_json(server: Server, url: str, headers: Mapping[str, str]) -> Any:
    """Ask once, for something that can be done without."""
    try:
        async with asyncio.timeout(10), await _send(server, url, headers) as response:
            return msgspec.json.decode(await _read(response, MAX_BYTES))
    except _HTTP_ERRORS as error:
        raise Failure(UNREACHABLE, _cause(error)) from None
    except ValueError, RecursionError:
        raise Failure(UNUSABLE, "its answer is not JSON") from None


async def post(server: Server, path: str, body: bytes, media_type: str) -> bytes:
    """Ask for an answer that comes in one piece, and try again after a failure that may pass."""
    headers, retries = server.headers() | {"Content-Type": media_type}, 0
    while True:
        try:
            async with await _send(server, server.url(path), headers, body) as response:
                return await _read(response, MAX_BYTES)
        except _HTTP_ERRORS as error:
            raise Failure(BROKEN, _cause(error)) from None
        except Failure as failure:
            if (wait := _wait_before_retry(failure, retries)) is None:
                raise
        retries += 1
        await asyncio.sleep(wait)


async def stream(server: Server, path: str, body: Any, reader: Reader) -> AsyncGenerator[Chunk]:
    """Post once, and yield what `reader` makes of the answer, up to its `Finish`."""
    headers = server.headers() | {"Content-Type": "application/json"}
    async with await _send(server, server.url(path), headers, msgspec.json.encode(body)) as response:
        while not reader.closed:
            try:
                data = await response.content.readany()
            except _HTTP_ERRORS:
                data = b""  # The reader knows whether the reply was whole by then.
            for chunk in reader.feed(data):
                yield chunk
        if not response.content.is_eof():
            # The body's end is usually just behind the last event, and only then is the connection reused.
            with suppress(*_HTTP_ERRORS):
                await asyncio.wait_for(response.content.wait_eof(), 0.05)
    for chunk in reader.ending():
        yield chunk


async def _send(
    server: Server, url: str, headers: Mapping[str, str], body: bytes | None = None
) -> aiohttp.ClientResponse:
    method = "GET" if body is None else "POST"
    try:
        response = await session().request(method, url, headers=headers, data=body, allow_redirects=False)
        if response.status == 200:
            return response
        async with response:
            raise Failure.from_body(response.status, await _read(response, _ERROR_BYTES), response.headers)
    except aiohttp.ClientSSLError:
        raise Failure(UNUSABLE, "it has no TLS certificate that this computer trusts") from None
    except _HTTP_ERRORS as error:
        raise Failure(UNREACHABLE, _cause(error)) from None
    except ValueError:
        cause = f"the address is malformed, or has a password as well as {server.key_variable}"
        raise Failure(UNUSABLE, cause) from None


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    try:
        return await response.content.readexactly(limit)
    except asyncio.IncompleteReadError as shorter:
        return shorter.partial


def _cause(error: Exception) -> str:
    """Use our own words: aiohttp's may hold the whole URL, password and all."""
    match error:
        case TimeoutError():
            return "it did not answer in time"
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return "the proxy did not let the request through"
        case aiohttp.ClientConnectorDNSError():
            return "its name was not found"
        case aiohttp.ClientConnectorError():
            return "nothing answers there"
    return "the connection broke"


async def retrying(attempt: Callable[[], AsyncGenerator[Chunk]], who: str) -> AsyncGenerator[Chunk]:
    """Run `attempt` again after each failure that may pass."""
    shown = stale = False
    for retries in range(RETRIES + 1):
        try:
            async with aclosing(attempt()) as chunks:
                async for chunk in chunks:
                    if stale:  # Only now, so that a reply which is never replaced is not lost.
                        stale = False
                        yield Restart()
                    shown = True
                    yield chunk
            return
        except Failure as failure:
            wait = _wait_before_retry(failure, retries)
            if wait is None:
                raise
            status, stale = failure.status, shown
        if status != UNREACHABLE:  # A stopped server gets one message, at the end.
            trouble = "broke off" if status == BROKEN else f"is busy ({status})"
            yield Notice(f"{who} {trouble}. Trying again in {round(wait, 1):g} s.")
        await asyncio.sleep(wait)


def _wait_before_retry(failure: Failure, retries: int) -> float | None:
    passing = failure.status in (UNREACHABLE, BROKEN, 408, 409, 429) or failure.status >= 500
    advised = {"true": True, "false": False}.get(failure.headers.get("x-should-retry", ""), passing)
    if retries == RETRIES or not advised or failure.empty_wallet or failure.overflow:
        return None
    asked = _asked_wait(failure.headers)
    if asked is not None and asked >= 0:
        return asked if asked <= LONGEST_WAIT else None
    return FIRST_WAIT * 2.0**retries * random.uniform(0.75, 1)


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
