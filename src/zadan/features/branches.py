"""Moving between a room's branches, and starting new rooms from it."""

from collections.abc import Sequence

from msgspec.structs import replace

from zadan.decisions import sharing
from zadan.engine import acting, seeing
from zadan.engine.editing import change_branch, message_number
from zadan.engine.lease import between_rounds
from zadan.engine.room import AsyncRoom
from zadan.store import index, messages, rooms, steps, tree
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import checked_name
from zadan.values.errors import InvalidInput
from zadan.values.messages import Message
from zadan.values.room import Setup
from zadan.values.transcript import Entry


async def recent(room: AsyncRoom, limit: int, before: int | None = None) -> list[Message]:
    """Read the end of the branch, or the messages just before the one with the id `before`."""
    return await (await room.state()).inspect(lambda sql, here: seeing.page(sql, here, limit, before))


async def message(room: AsyncRoom, message_id: int | str) -> Message:
    number = message_number(message_id)
    return await (await room.state()).inspect(lambda sql, here: seeing.get(sql, here, number))


async def alternatives(room: AsyncRoom, message_id: int | str) -> list[Message]:
    """List a message with those that `retry` and `edit` put beside it, oldest first."""
    number = message_number(message_id)
    return await (await room.state()).inspect(
        lambda sql, here: seeing.alternatives(sql, here, seeing.get(sql, here, number))
    )


async def switch(room: AsyncRoom, message_id: int | str) -> None:
    """Move to the branch that has this message, as far as that branch goes."""
    number = message_number(message_id)

    def move(sql: Sql, here: Snapshot) -> None:
        acting.require_host(here)
        seeing.get(sql, here, number)
        if messages.position_of(sql, here.id, number) is None:
            tree.move_head(sql, here.id, tree.newest_leaf(sql, here.id, number))

    await change_branch(await room.state(), move)


async def fork(room: AsyncRoom, name: str | None = None, at: int | str | None = None) -> str:
    """Copy the branch, up to the message `at` if one is given, into a new room. Return its name."""
    number = None if at is None else message_number(at)

    def copy(sql: Sql, here: Snapshot) -> str:
        if number is not None and not messages.position_of(sql, here.id, seeing.get(sql, here, number).id):
            raise InvalidInput(f"Message {number} is on another branch. Switch to that branch first.")
        kept = [each for each in messages.branch(sql, here.id) if number is None or each.id <= number]
        new_name, new = _create(sql, room.name, name, _own_setup(here))
        if who := seeing.viewer(here):  # Summaries stay behind, since they may hold other people's whispers.
            _fill(sql, new.id, [entry.message for entry in sharing.own_entries(who, map(Entry, kept))])
        else:
            _fill(sql, new.id, kept)
            steps.copy(sql, here.id, new.id, kept[-1].id if kept else 0)
        return new_name

    return await between_rounds(await room.state(), copy)


async def start_afresh(room: AsyncRoom, name: str | None = None) -> str:
    """Make an empty room with the same cast, model and settings. Return its name."""

    def create(sql: Sql, here: Snapshot) -> str:
        setup = replace(_own_setup(here), notes=(), muted=frozenset(), away=frozenset())
        new_name, new = _create(sql, room.name, name, setup)
        tree.greet(sql, new)
        return new_name

    return await (await room.state()).write(create, keep_views=True)


def _own_setup(room: Snapshot) -> Setup:
    return sharing.own_setup(acting.person_in(room), room.setup) if room.setup.was_shared else room.setup


def _create(sql: Sql, origin: str, name: str | None, setup: Setup) -> tuple[str, Snapshot]:
    name = checked_name(name) if name else rooms.free_name(sql, acting.actor(), origin)
    if created := rooms.create(sql, acting.actor(), name, setup):
        return name, created
    raise InvalidInput(f"There is already a room called {name!r}. Choose another name.")


def _fill(sql: Sql, room: int, branch: Sequence[Message]) -> None:
    if branch:
        tree.insert(sql, room, [(message, position) for position, message in enumerate(branch, 1)])
        tree.move_head(sql, room, branch[-1].id)
        index.catch_up(sql, room)
