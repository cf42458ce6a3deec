"""Waiting for a room to be free, and holding it for the length of a round."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from zadan.engine.reentry import refuse_reentry
from zadan.engine.state import RoomState, Work
from zadan.store import leases, tree
from zadan.store.database import Sql, Unreachable
from zadan.store.rooms import Snapshot
from zadan.values.errors import StoreError
from zadan.values.events import Notice
from zadan.values.messages import Message

POLL_SECONDS = 0.03
SLOW_POLL_SECONDS = 0.2
POLLS_BEFORE_TELLING = 50


class Lease:
    """The right to add to a room. Writes show its fencing number, so a stalled holder can do no harm."""

    def __init__(self, state: RoomState, taken: Snapshot) -> None:
        self._state = state
        self.taken = taken  # The room at the moment when the lease was taken.

    async def write[T](self, work: Work[T], *, heard: Message | None = None) -> T:
        def fenced(sql: Sql, room: Snapshot) -> T:
            leases.require_fence(room, self.taken.fence)
            return work(sql, room)

        return await self._state.write(fenced, heard=heard)

    async def save(self, message: Message, request_key: str | None = None) -> None:
        """Saving twice stores one message, so this can wait out a short restart of the database."""

        def save(sql: Sql, room: Snapshot) -> None:
            tree.save(sql, room, message, request_key)

        deadline = time.monotonic() + leases.LEASE_SECONDS
        while True:
            try:
                return await self.write(save, heard=message)
            except Unreachable:
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(SLOW_POLL_SECONDS)


_held: dict[RoomState, Lease] = {}


def lease_of(state: RoomState) -> Lease | None:
    """Give the lease that a round of this open room has now, if one has."""
    return _held.get(state)


async def between_rounds[T](state: RoomState, work: Work[T]) -> T:
    """Make one change to the message tree as soon as no round is in progress."""
    refuse_reentry(state)
    async with state.turn:
        return await _when_free(state, work, keep_views=False)


@asynccontextmanager
async def leased(state: RoomState) -> AsyncIterator[Lease]:
    """Hold the room. The caller has already taken `state.turn`."""
    holder, renewing = leases.new_holder(), None
    try:
        taken = await _when_free(state, lambda sql, room: leases.take(sql, room, holder), keep_views=True)
        renewing = asyncio.create_task(_keep_renewing(state, holder))
        _held[state] = Lease(state, taken)
        yield _held[state]
    finally:
        _held.pop(state, None)
        if renewing:
            renewing.cancel()
        with suppress(StoreError):  # It runs out by itself, and the first failure is the one to report.
            await state.database.write(leases.release, state.snapshot.id, holder)


async def _when_free[T](state: RoomState, work: Work[T], *, keep_views: bool) -> T:
    def if_free(sql: Sql, room: Snapshot) -> T:
        leases.require_free(sql, room)
        return work(sql, room)

    polls = itertools.count()
    while True:
        with suppress(leases.Busy):
            return await state.write(if_free, keep_views=keep_views)
        if (poll := next(polls)) == POLLS_BEFORE_TELLING:
            state.publish(Notice("Waiting for a round in another window to finish…"))
        await asyncio.sleep(POLL_SECONDS if poll < POLLS_BEFORE_TELLING else SLOW_POLL_SECONDS)


async def _keep_renewing(state: RoomState, holder: str) -> None:
    while True:
        await asyncio.sleep(leases.LEASE_SECONDS / 4)
        with suppress(StoreError):  # If the lease is lost by this, the round's next write says so.
            await state.database.write(leases.renew, state.snapshot.id, holder)
