"""All of a person's rooms: listing, searching and erasing them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from zadan.engine import acting
from zadan.engine.editing import erase_traces
from zadan.engine.options import Location
from zadan.settings import load_settings
from zadan.store import rooms
from zadan.store.connect import connect
from zadan.store.database import Database
from zadan.values.messages import Message
from zadan.values.room import RoomInfo


@asynccontextmanager
async def open_database(db: Location | None = None) -> AsyncIterator[Database]:
    """Open the database that `db`, the environment or the settings name. Many rooms can share it."""
    database = await connect(db or load_settings().db)
    try:
        yield database
    finally:
        await database.close()


async def list_rooms(database: Database) -> list[RoomInfo]:
    """List the rooms, the last used first."""
    return list((await database.read(rooms.within_reach, acting.actor())).values())


async def search(database: Database, text: str, limit: int = 50) -> list[tuple[str, Message]]:
    """Find the messages that hold every word of `text`, each with the name of its room."""
    from zadan.store.search import search as search_store

    return await search_store(database, text, owner=acting.actor(), limit=limit)


async def remove_room(database: Database, *names: str) -> None:
    """Erase rooms for good, from the database's files and the embedded model's cache too."""
    found = {await database.read(rooms.existing, acting.actor(), name) for name in names}
    for room in found:
        await database.write(rooms.delete, room)
    await erase_traces(database, *found)
