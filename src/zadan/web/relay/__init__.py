"""Carrying a round to its readers on other servers, and their orders back to it.

Each server says which rooms it has readers for, and only those rooms' events travel. Nothing depends on
them arriving: a feed that misses any reads the room from the database again.
"""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from zadan.store.database import Database
from zadan.values.errors import NotFound, ZadanError
from zadan.values.tools import Answer
from zadan.web.errors import Refused
from zadan.web.relay.link import Link
from zadan.web.relay.packets import Item, News, Obeyed, Order, SoFar, Watch, Watching

if TYPE_CHECKING:
    from zadan.web.feed import Feed

SILENCE_SECONDS = 10
ORDER_SECONDS = 3


class Relay:
    def __init__(self) -> None:
        self.is_in_use = False
        self.link = Link(self._hear, self._beat, self._start_over)
        self.feeds: dict[int, Feed] = {}
        self.peers: dict[str, set[int]] = {}  # The rooms that each other server watches.
        self._heard_at: dict[str, float] = {}
        self._watching: set[int] = set()
        self._orders: dict[str, asyncio.Future[str | None]] = {}

    async def run(self, database: Database) -> None:
        self.is_in_use = "://" in database.location  # A file has no way to tell anybody anything.
        if self.is_in_use:
            await self.link.run(database)

    def is_watched_elsewhere(self, room: int) -> bool:
        return any(room in rooms for rooms in self.peers.values())

    def watch(self, room: int) -> None:
        if room not in self._watching:
            self._watching.add(room)
            self.link.send(Watch(room))

    async def order(self, room: int, fence: int, decision: tuple[str, Answer] | None) -> None:
        """Have the server that plays a round answer its question or stop it."""
        ticket = secrets.token_hex(8)
        answer = self._orders[ticket] = asyncio.Future()
        self.link.send(Order(ticket, room, fence, decision))
        try:
            refusal = await asyncio.wait_for(answer, ORDER_SECONDS)
        except TimeoutError:
            raise Refused(
                409, "This round is a terminal's, or its server is not answering. Try again in a moment."
            ) from None
        finally:
            del self._orders[ticket]
        if refusal:
            raise NotFound(refusal)

    def _hear(self, sender: str, item: Item) -> None:
        if sender not in self.peers:  # It is new, and doesn't know what we watch.
            self.peers[sender] = set()
            self.link.send(Watching(set(self._watching)))
        self._heard_at[sender] = time.monotonic()
        match item:
            case News() if feed := self.feeds.get(item.room):
                feed.follower.hear(item)
            case SoFar() if item.room in self._watching and item.to in (None, self.link.name):
                self._each([item.room], lambda feed: feed.follower.join(item))
            case Watch():
                self._change_watched(sender, self.peers[sender] | {item.room})
            case Watching():
                self._change_watched(sender, item.rooms)
            case Order() if (feed := self.feeds.get(item.room)) and feed.teller.has_played(item.fence):
                self.link.send(Obeyed(item.ticket, _obey(feed, item)))
            case Obeyed() if (answer := self._orders.get(item.ticket)) and not answer.done():
                answer.set_result(item.refusal)

    def _change_watched(self, peer: str, rooms: set[int]) -> None:
        before, self.peers[peer] = self.peers[peer], rooms
        self._each(before ^ rooms, lambda feed: feed.count_readers())
        self._each(rooms - before, lambda feed: feed.teller.retell(peer))

    def _beat(self) -> None:
        watched = {room for room, feed in self.feeds.items() if feed.is_watched}
        self._each(self._watching - watched, lambda feed: feed.follower.leave())
        self._watching = watched
        self.link.send(Watching(set(watched)))
        silent = time.monotonic() - SILENCE_SECONDS
        self._forget([peer for peer, moment in self._heard_at.items() if moment < silent])

    def _start_over(self) -> None:
        self._forget(list(self.peers))
        self._each(self._watching, lambda feed: feed.follower.leave())

    def _forget(self, peers: Iterable[str]) -> None:
        for peer in peers:
            self._change_watched(peer, set())
            del self.peers[peer], self._heard_at[peer]

    def _each(self, rooms: Iterable[int], act: Callable[[Feed], None]) -> None:
        for room in self.feeds.keys() & rooms:
            act(self.feeds[room])


def _obey(feed: Feed, order: Order) -> str | None:
    try:
        if order.decision:
            feed.decide_here(*order.decision)
        elif feed.teller.is_playing(order.fence):  # An order that comes late must not stop the next round.
            feed.rounds.stop()
    except ZadanError as error:
        return str(error)
    return None
