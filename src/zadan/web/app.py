"""The application: opening what it needs, and serving it."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from zadan.engine.options import RoomOptions
from zadan.engine.room import AsyncRoom
from zadan.features.library import open_database
from zadan.settings import load_settings
from zadan.values.errors import ZadanError
from zadan.values.settings import Settings
from zadan.web.errors import answer_error
from zadan.web.gallery import Gallery
from zadan.web.guard import Guard
from zadan.web.operations.draining import DrainingServer
from zadan.web.operations.front import Front
from zadan.web.registry import Registry
from zadan.web.routes import ROUTES
from zadan.web.site import Site
from zadan.web.watching import watch

SHUTDOWN_SECONDS = 2


@asynccontextmanager
async def open_site(
    token: str,
    *,
    host: str = "127.0.0.1",
    public_url: str | None = None,
    casts: Sequence[str] = (),
    system: str | None = None,
    db: str | None = None,
    options: RoomOptions | None = None,
    report: Callable[[str], None] = lambda note: None,
) -> AsyncIterator[Site]:
    """Open the database and load the casts. `casts` are files to offer beside the built-in ones."""
    settings, options = await asyncio.to_thread(load_settings), options or {}
    gallery = await asyncio.to_thread(Gallery, casts, system, settings.user, report)
    await _try_options(options, settings)
    async with open_database(db or settings.db) as database, Registry(partial(watch, database)) as registry:
        yield Site(
            database=database,
            settings=settings,
            token=token,
            host=urlsplit(public_url or "").hostname or host,
            public_url=public_url,
            gallery=gallery,
            options=options,
            registry=registry,
        )


async def _try_options(options: RoomOptions, settings: Settings) -> None:
    """Refuse a misspelt model or tool now, in the terminal, and not when the first room is made."""
    async with AsyncRoom("trial", **(options | RoomOptions(db=":memory:", settings=settings))):
        pass


def create_app(site: Site) -> Starlette:
    handlers = dict.fromkeys((ZadanError, HTTPException, Exception), answer_error)
    app = Starlette(routes=ROUTES, middleware=[Middleware(Guard, site)], exception_handlers=handlers)
    app.router.redirect_slashes = False
    app.state.site = site
    return app


def create_server(site: Site) -> DrainingServer:
    """Make a server that logs no requests, since their addresses hold rooms' names and the token."""
    front = Front(create_app(site), site)
    config = uvicorn.Config(
        front,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return DrainingServer(config, front, site.registry)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise ZadanError(
            f"Can't listen on {host} port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it, each streamed word can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
