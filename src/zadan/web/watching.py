"""Noticing what other processes write. SQLite has no way to tell us, so watched rooms are polled."""

import asyncio
from contextlib import suppress

from zadan.values.errors import StoreError
from zadan.web.registry import Registry

POLL_SECONDS = 0.3


async def watch(registry: Registry) -> None:
    while True:
        await asyncio.sleep(POLL_SECONDS)
        for room in registry:
            if room.feed.is_watched:
                with suppress(StoreError):  # Requests report it, and the next poll may work.
                    await room.feed.refresh()
        registry.tidy()
