"""Noticing what other processes write and no server relays, by a glance at the watched rooms."""

import asyncio
from contextlib import suppress

from zadan.store import leases
from zadan.store.database import Database
from zadan.values.errors import StoreError
from zadan.web.feed import Feed
from zadan.web.registry import Registry

POLL_SECONDS = 0.3


async def watch(database: Database, registry: Registry) -> None:
    await asyncio.gather(registry.relay.run(database), _poll(database, registry))


async def _poll(database: Database, registry: Registry) -> None:
    doubted: set[tuple[Feed, int]] = set()
    while True:
        await asyncio.sleep(POLL_SECONDS)
        with suppress(StoreError):  # Requests report it, and the next poll may work.
            await registry.streams.end_revoked(database)
            differing = await _differing(database, [room.feed for room in registry if room.feed.is_watched])
            # Another server's news may be on its way, so it is given until the next poll.
            due = differing & doubted if registry.relay.peers else differing
            doubted = differing - due
            await asyncio.gather(*(_read_again(feed) for feed, _ in due))
        registry.tidy()


async def _differing(database: Database, feeds: list[Feed]) -> set[tuple[Feed, int]]:
    """Give each feed that is behind, with the last round that it has heard of."""
    rooms = await database.read(leases.survey, [feed.room for feed in feeds]) if feeds else {}
    return {
        (feed, feed.follower.newest_fence)
        for feed in feeds
        if feed.room not in rooms or feed.differs_from(rooms[feed.room])
    }


async def _read_again(feed: Feed) -> None:
    feed.follower.leave()
    await feed.refresh()
    feed.catch_up()
