"""Open event streams: an invited person has only so many, and they end when their token is revoked."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import batched

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zadan.engine import acting
from zadan.store import accounts
from zadan.store.database import Database
from zadan.web.errors import Refused

DIGESTS_AT_ONCE = 500
MOST_EACH = 32


class OpenStreams:
    def __init__(self) -> None:
        self._digests: dict[asyncio.Timeout, str] = {}
        self._counts = Counter[str]()

    @contextmanager
    def counting_one(self) -> Iterator[None]:
        person = acting.actor()
        if acting.account() and self._counts[person] >= MOST_EACH:
            raise Refused(
                429, f"You have {MOST_EACH} event streams open, which is the limit. Close one first."
            )
        self._counts[person] += 1
        try:
            yield
        finally:
            self._counts[person] -= 1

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
