from datetime import UTC, datetime, timedelta

import pytest

from tests.support.postgres import BOTH, location_of
from zadan.store import index, messages, rooms, tree
from zadan.store.connect import connect
from zadan.store.recall import recall
from zadan.values.cast import Cast, Character
from zadan.values.messages import Message
from zadan.values.room import Setup

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)
NAMES = {"User": "user", "Mirel": "mirel", "Tobin": "tobin"}


class Chat:
    """A room in a real database, without the engine."""

    def __init__(self, database, room):
        self.database, self.room = database, room

    async def add(self, *texts, author="User", audience=None, days_ago=30):
        """Store lines, and return the last one's id."""

        def save(sql):
            for text in texts:
                room = rooms.lock(sql, self.room)
                who = {"author": author, "author_id": author.lower(), "audience": audience}
                at = NOW - timedelta(days_ago)
                tree.save(sql, room, Message(id=room.last_id + 1, parent=room.head, text=text, at=at, **who))
            return room.last_id + 1

        return await self.database.write(save)

    async def pad(self, count=40, **options):
        return await self.add(*(f"Drizzle number {n}." for n in range(count)), **options)

    async def recall(self, text, witness="mirel", before=10**9, budget=1000):
        options = {"names": NAMES, "before": before, "budget": budget, "now": NOW, "asker": "user"}
        return [each.text for each in await self.database.read(recall, self.room, witness, text, **options)]

    async def move_head(self, head):
        await self.database.write(tree.move_head, self.room, head)

    async def erase(self, message_id):
        def erase(sql):
            tree.erase(sql, rooms.lock(sql, self.room), messages.get(sql, self.room, message_id))

        await self.database.write(erase)

    async def catch_up(self):
        await self.database.write(index.catch_up, self.room)

    async def stored_terms(self):
        query = "SELECT term, position FROM terms WHERE room = ?"
        return set(await self.database.read(lambda sql: sql.execute(query, (self.room,))))


@pytest.fixture(params=BOTH)
async def database(request):
    opened = await connect(location_of(request.param, ":memory:"))
    yield opened
    await opened.close()


@pytest.fixture
def open_chat(database):
    async def open_chat(name, owner="me"):
        room = await database.write(rooms.create, owner, name, Setup(cast=Cast([Character("Mirel")])))
        return Chat(database, room.id)

    return open_chat


@pytest.fixture
async def chat(open_chat):
    return await open_chat("cafe")
