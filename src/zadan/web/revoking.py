"""Ending the event streams of a token that has been revoked, by any server or command."""

import asyncio
from itertools import batched

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zadan.store import accounts
from zadan.store.database import Database

DIGESTS_AT_ONCE = 500


class OpenStreams:
    def __init__(self) -> None:
        self._digests: dict[asyncio.Timeout, str] = {}

    async def serve(self, digest: str, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a request. Only a stream can be cut short: a change that has begun is seen through."""
        life = asyncio.timeout(None)

        async def send_and_note(message: Message) -> None:
            if "text/event-stream" in Headers(raw=message.get("headers", [])).get("content-type", ""):
                self._digests[life] = digest
            elif not message.get("more_body"):
                self._digests.pop(life, None)
            await send(message)

        try:
            async with life:
                await app(scope, receive, send_and_note)
        except TimeoutError:
            if not life.expired():
                raise
            await send({"type": "http.response.body"})
        finally:
            self._digests.pop(life, None)

    async def end_revoked(self, database: Database) -> None:
        revoked: set[str] = set()
        for digests in batched(set(self._digests.values()), DIGESTS_AT_ONCE, strict=False):
            revoked |= set(digests) - await database.read(accounts.still_valid, digests)
        for life in [life for life, digest in self._digests.items() if digest in revoked]:
            del self._digests[life]
            life.reschedule(0)
