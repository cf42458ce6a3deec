"""`zadan serve`: the page, the HTTP API and the endpoint for OpenAI's clients."""

import threading
import webbrowser
from collections.abc import Sequence
from typing import Any, cast
from urllib.parse import quote

import click

from zadan.cli.common import asynchronous, err, out
from zadan.cli.options import room_options
from zadan.engine.options import RoomOptions
from zadan.web.access import owners_token
from zadan.web.app import create_server, listen, open_site

DEFAULT_PORT = 8787


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets in your other devices.")
@click.option("--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(0, 65535))
@click.option("--open", "browse", is_flag=True, help="Open the page in your browser.")
@room_options
@asynchronous
async def serve(
    host: str, port: int, browse: bool, casts: Sequence[str], system: str | None, db: str | None, **given: Any
) -> None:
    """Serve the page, the HTTP API and /v1.

    Each --cast is offered on its own, under its file's name. The model and the other options of a room
    apply to the rooms that this server creates.
    """
    token, host = owners_token(), host.strip("[] ") or "127.0.0.1"
    options = cast(RoomOptions, {option: value for option, value in given.items() if value != ()})
    async with open_site(
        token, host=host, casts=casts, system=system, db=db, options=options, report=err
    ) as site:
        with listen(host, port) as listener:
            server = create_server(site)
            address = _sign_in_address(host, listener.getsockname()[1], token)
            out(address)
            err("zadan is ready at that address, which signs you in. Ctrl-C stops it.")
            if browse:
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            await server.serve([listener])


def _sign_in_address(host: str, port: int, token: str) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/?token={quote(token, safe='')}"
