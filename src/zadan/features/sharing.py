"""Several people in one room."""

from msgspec.structs import replace

from zadan.decisions.sharing import name_beside
from zadan.engine import acting
from zadan.engine.room import AsyncRoom
from zadan.store import accounts, leases, messages, rooms, steps, tree
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import GUEST, MAX_NAME_LENGTH, Guest, fold
from zadan.values.errors import InvalidInput, NotFound
from zadan.values.events import RoomChanged

MOST_GUESTS = 100


async def add_guest(room: AsyncRoom, name: str) -> None:
    """Bring an invited person in. They witness what is said from now on, and nothing from before."""
    state = await room.state()

    def add(sql: Sql, here: Snapshot) -> None:
        acting.require_host(here)
        account, host, cast = accounts.named(sql, name), acting.account(), here.setup.cast
        if account.id == here.owner or any(guest.id == GUEST + account.id for guest in cast.guests):
            raise InvalidInput(f"{account.name} is already here.")
        if len(cast.guests) >= MOST_GUESTS:
            raise InvalidInput(f"A room can have {MOST_GUESTS} guests. Remove one first.")
        # Others must know who this is.
        user = replace(cast.user, name=name_beside(cast, host.name)) if host else cast.user
        known_as = rooms.free_name(sql, account.id, f"{state.name} ({user.name})"[:MAX_NAME_LENGTH].strip())
        guests = (*cast.guests, Guest(name_beside(cast, account.name), id=GUEST + account.id, room=known_as))
        setup = replace(here.setup, cast=replace(cast, user=user, guests=guests), was_shared=True)
        if not here.setup.was_shared:  # Summaries so far may hold the host's whispers.
            for whisper in messages.first_whispers(sql, here.id):
                steps.drop_drawing_on(sql, here.id, whisper, is_on_branch=True)
        rooms.save_setup(sql, here, setup)
        rooms.set_member(sql, here.id, account.id, known_as)

    await state.write(add)
    state.publish(RoomChanged())


async def remove_guest(room: AsyncRoom, name: str) -> None:
    """Show a guest out. Their lines stay. A guest can remove only themselves."""
    state = await room.state()

    def remove(sql: Sql, here: Snapshot) -> None:
        guest = next((each for each in here.setup.cast.guests if fold(each.name) == fold(name)), None)
        if guest is None or guest.id != acting.seat(here):
            acting.require_host(here)
        if guest is None:
            raise NotFound(f"This room has no guest called {name[:MAX_NAME_LENGTH]!r}.")
        _show_out(sql, here, guest.id.removeprefix(GUEST))

    await state.write(remove)
    state.publish(RoomChanged())


def withdraw(sql: Sql, room: Snapshot, person: str) -> None:
    """Take a guest out of a room, with their lines, their tool calls and the answers to their whispers."""
    leases.require_free(sql, room)
    sql.allow_pauses()
    _show_out(sql, room, person)
    for line in messages.of_guest(sql, room.id, GUEST + person):  # Newest first, so no parent has gone.
        tree.erase(sql, rooms.load(sql, room.id, room), line)
    for reply in messages.with_tools_of(sql, room.id, GUEST + person):
        others = tuple(use for use in reply.tools if use.by != GUEST + person)
        tree.save(sql, room, replace(reply, tools=others))


def _show_out(sql: Sql, room: Snapshot, person: str) -> None:
    cast = room.setup.cast
    guests = tuple(each for each in cast.guests if each.id != GUEST + person)
    rooms.save_setup(sql, room, replace(room.setup, cast=replace(cast, guests=guests)))
    rooms.set_member(sql, room.id, person, None)
