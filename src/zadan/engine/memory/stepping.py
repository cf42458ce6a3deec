"""Moving the window on, for a character and for all who share its prompt."""

from zadan.engine.memory.reading import view_of
from zadan.engine.memory.views import View
from zadan.engine.state import RoomState
from zadan.store import steps
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import Character
from zadan.values.memory import Step


async def save_step(state: RoomState, speaker: Character, step: Step) -> None:
    """Store a step. Those who lose the same lines take it too, and so keep one prefix and one summary."""
    own = await view_of(state, speaker)
    readers = [
        view.reader.id
        for view in await in_step_with(state, own)
        if _leaving(view, step) == _leaving(own, step)
    ]

    def save(sql: Sql, room: Snapshot) -> None:
        for reader in readers:
            steps.save(sql, room.id, reader, own.track, step)

    await state.write(save)


async def in_step_with(state: RoomState, own: View) -> list[View]:
    """List `own`, and the views that start at the same place under the same conditions."""
    others = [await view_of(state, each) for each in state.setup.cast.characters if each.id != own.reader.id]
    return [own, *(view for view in others if (view.step, view.conditions) == (own.step, own.conditions))]


def _leaving(view: View, step: Step) -> list[int]:
    return [line.message.id for line in view.lines if line.message.id <= step.through]
