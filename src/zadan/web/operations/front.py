"""What a request meets before the guard: the probes, the count, and a closed door while draining."""

import asyncio
import time
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zadan.values.cast import OWNER
from zadan.values.errors import InvalidInput, StoreError
from zadan.web.errors import Refused, error_response
from zadan.web.operations.metrics import CONTENT_TYPE
from zadan.web.responses import json_response
from zadan.web.site import Site
from zadan.web.visit import visit_of

READY_SECONDS = 2


class Front:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.is_draining = False
        self.changes_in_progress = 0
        self._app, self._site = app, site
        self._public = urlsplit(site.public_url) if site.public_url else None
        self._asking: asyncio.Task[bool] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A balancer's probes come with no token and under any name, and learn only yes or no.
        if scope["path"] == "/healthz":
            await json_response({"status": "ok"})(scope, receive, send)
        elif scope["path"] == "/readyz":
            await (await self._readiness())(scope, receive, send)
        else:
            await self._pass_on(scope, receive, self._counting(scope, send))

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._public and Request(scope).url.hostname == self._public.hostname:
            scope["scheme"] = self._public.scheme  # The proxy speaks TLS for us, so cookies are Secure.
        is_change = scope["method"] not in ("GET", "HEAD")
        if is_change and self.is_draining and not scope["path"].endswith(("/stop", "/consent")):
            return await error_response(_stopping())(scope, receive, send)
        self.changes_in_progress += is_change
        try:
            await self._app(scope, receive, send)
        finally:
            self.changes_in_progress -= is_change

    def _counting(self, scope: Scope, send: Send) -> Send:
        began = time.monotonic()

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")  # The pattern, with no room's name.
                seconds = time.monotonic() - began
                self._site.registry.metrics.count_request(scope["method"], route, message["status"], seconds)
            await send(message)

        return send_and_count

    async def _readiness(self) -> Response:
        if self.is_draining:
            return error_response(_stopping())
        if self._asking is None or self._asking.done():  # However many probe, the database is asked once.
            self._asking = asyncio.create_task(self._can_read())
        done, _ = await asyncio.wait([self._asking], timeout=READY_SECONDS)
        if done and done.pop().result():
            return json_response({"status": "ready"})
        return error_response(Refused(503, "The database is not answering."))

    async def _can_read(self) -> bool:
        try:
            return bool(await self._site.database.read(lambda sql: sql.execute("SELECT 1")))
        except StoreError:
            return False


async def metrics(request: Request) -> Response:
    visit = visit_of(request)
    if visit.person != OWNER:
        raise Refused(403, "Only the server's owner may read its metrics.")
    registry = visit.site.registry
    text = registry.metrics.text(
        open_rooms=len(list(registry)),
        busy_rooms=sum(room.rounds.is_busy for room in registry),
        watched_rooms=sum(room.feed.is_watched for room in registry),
        peers=len(registry.relay.peers),
    )
    return Response(text, headers={"Content-Type": CONTENT_TYPE})


def checked_public_url(given: str) -> str:
    try:
        url = urlsplit(given.strip().lower())
        is_plain = url.hostname and url.port != 0 and "@" not in url.netloc and url.netloc.isascii()
    except ValueError:
        is_plain = False
    if not (is_plain and url.scheme in ("http", "https") and url.path in ("", "/")):
        raise InvalidInput("The public address can't be used. Write it as https://chat.example.org, no path.")
    return f"{url.scheme}://{url.netloc}"


def _stopping() -> Refused:
    return Refused(503, "This server is stopping. Send that again, and another will take it.")
