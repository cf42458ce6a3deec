"""`zadan serve`: the page, the HTTP API and the endpoint for OpenAI's clients."""

import os
import threading
import webbrowser
from collections.abc import Sequence
from typing import Any, cast
from urllib.parse import quote

import click

from zadan.cli.common import asynchronous, err, out
from zadan.cli.options import given, room_options
from zadan.engine.options import RoomOptions
from zadan.web.access import owners_token
from zadan.web.app import create_server, listen, open_site
from zadan.web.operations.front import checked_public_url
from zadan.web.operations.logs import log, use_json_logs
from zadan.web.site import Site

DEFAULT_PORT = 8787


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets in your other devices.")
@click.option("--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(0, 65535))
@click.option("--open", "browse", is_flag=True, help="Open the page in your browser.")
@click.option(
    "--public-url", envvar="ZADAN_PUBLIC_URL", help="Its address behind a proxy. Also ZADAN_PUBLIC_URL."
)
@click.option("--json-logs/--no-json-logs", default=None, help="Log as JSON, as is usual with PostgreSQL.")
@room_options
@asynchronous
async def serve(
    host: str,
    port: int,
    browse: bool,
    public_url: str | None,
    json_logs: bool | None,
    casts: Sequence[str],
    system: str | None,
    db: str | None,
    **options: Any,
) -> None:
    """Serve the page, the HTTP API and /v1.

    Each --cast is offered on its own, under its file's name. The model and the other options of a room
    apply to the rooms that this server creates.
    """
    token, host = owners_token(), host.strip("[] ") or "127.0.0.1"
    public_url = public_url and checked_public_url(public_url)
    async with open_site(
        token,
        host=host,
        public_url=public_url,
        casts=casts,
        system=system,
        db=db,
        options=cast(RoomOptions, given(options)),
        report=err,
    ) as site:
        with listen(host, port) as listener:
            server = create_server(site)
            home = f"{public_url or _local_url(host, listener.getsockname()[1])}/"
            address = f"{home}?token={quote(token, safe='')}"
            _announce(site, home, address, json_logs)
            if browse:
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            await server.serve([listener])


def _announce(site: Site, home: str, address: str, json_logs: bool | None) -> None:
    if json_logs is None:
        json_logs = bool(site.public_url) or "://" in site.database.location
    # Such a server's output is kept in logs, and whoever set the token has no need to be told it.
    out(home if json_logs and os.environ.get("ZADAN_TOKEN", "").strip() else address)
    if json_logs:
        use_json_logs()
        log("started")
    else:
        err("zadan is ready at that address, which signs you in. Ctrl-C stops it.")


def _local_url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"
