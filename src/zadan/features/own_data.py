"""All that belongs to whoever is acting, as one zip file."""

import asyncio
import io
import re
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from zadan.decisions import sharing
from zadan.engine import acting
from zadan.engine.room import AsyncRoom
from zadan.features import practice, transfer
from zadan.store import accounts, messages, rooms
from zadan.store.database import Database, Sql
from zadan.values.cast import GUEST
from zadan.values.messages import Message
from zadan.values.settings import Settings


async def archive(database: Database, settings: Settings) -> bytes:
    """Give each room as `zadan import` takes it, and the rest in account.json."""
    person, buffer = acting.actor(), io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as files:
        for number, (name, host, there) in enumerate(await database.read(_places, person), 1):
            room = AsyncRoom(there, db=database, settings=settings, host=host, create=False, remember=False)
            async with room:
                text = await transfer.export(room, "zadan")
            # Any system can unpack such a name, and the number keeps look-alikes apart.
            plain = re.sub(r"\W+", "-", name)[:50]
            await asyncio.to_thread(files.writestr, f"rooms/{number}-{plain}.zadan.jsonl", text)
        rest = {
            "account": acting.account(),
            "tokens": await database.read(accounts.tokens_of, person),
            "cards": await practice.cards(database, person=person),
            "progress": await practice.progress(database, timezone=settings.timezone, person=person),
            "lines_in_rooms_left": await database.read(_left_behind, person),
        }
        files.writestr("account.json", msgspec.json.format(msgspec.json.encode(rest)))
    return buffer.getvalue()


def _places(sql: Sql, person: str) -> list[tuple[str, str, str]]:
    names = [info.name for info in rooms.within_reach(sql, person).values()]
    return [(name, *place) for name in names if (place := rooms.locate(sql, person, name))]


def _left_behind(sql: Sql, person: str) -> list[Message]:
    present, seat = rooms.within_reach(sql, person), GUEST + person
    left = [room for room in rooms.ever_joined(sql, person) if room not in present]
    return [line for room in left for line in sharing.seen(seat, messages.of_guest(sql, room, seat)[::-1])]
