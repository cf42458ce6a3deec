"""What every request passes through: where it came from, who sent it, and the headers of its answer."""

import ipaddress
import re
import socket
from functools import partial
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zadan.engine.acting import Invited, acting_as
from zadan.store import accounts
from zadan.values.errors import ZadanError
from zadan.web.access import Caller, identify
from zadan.web.errors import Refused, error_response
from zadan.web.site import Site
from zadan.web.visit import Visit

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " img-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}

_STOP = re.compile("/api/rooms/[^/]+/stop")


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        computer = socket.gethostname().lower()
        self._names = {"localhost", site.host.lower()}
        if site.host in ("0.0.0.0", "::"):
            self._names |= {computer, f"{computer}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        # Routes match the path as it was sent, so that a slash in a room's name stays inside the name.
        scope["path"] = scope["raw_path"].decode(errors="replace")
        site, request = self._site, HTTPConnection(scope)
        try:
            caller = await self._admit(request)
        except ZadanError as refusal:
            await error_response(refusal)(scope, receive, send_with_headers)
            return
        scope["visit"] = caller and Visit(site, request.headers.get("time-zone"))
        app = (
            partial(site.registry.streams.serve, caller.digest, self._app)
            if caller and caller.digest
            else self._app
        )
        with acting_as(Invited(caller.account, site.database) if caller and caller.account else None):
            await app(scope, receive, send_with_headers)

    async def _admit(self, request: HTTPConnection) -> Caller | None:
        """Give None for a stranger, who may see only the sign-in page and its files."""
        path = request.scope["path"]
        self._refuse_other_sites(request)
        if path.startswith("/static/"):
            return None
        caller = await identify(self._site, request)
        if path == "/":
            return caller
        if caller is None:
            advice = "Open the address that `zadan serve` printed, or send a token as a bearer token."
            raise Refused(401, f"The token is missing, wrong or revoked. {advice}", "invalid_api_key")
        if caller.account and not _STOP.fullmatch(path):  # Stopping saves tokens, so it always works.
            await self._site.database.write(accounts.count_request, caller.account)
        return caller

    def _refuse_other_sites(self, request: HTTPConnection) -> None:
        path, host = request.scope["path"], request.headers.get("host", "")
        if not self._is_ours(host):
            raise Refused(
                403, "This server doesn't go by that name. Use its IP address, or start it with --host."
            )
        origin = request.headers.get("origin")
        is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and path != "/"
        if is_foreign or origin not in (None, f"http://{host}", f"https://{host}"):
            raise Refused(403, "Other sites may not use this server. Open zadan's own page.")

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this computer, but it can't go by an IP address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
