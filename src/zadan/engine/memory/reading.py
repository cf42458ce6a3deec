"""Getting at what characters know, from the cache where it is still good."""

from zadan.engine.memory.views import RECENT, Conditions, View
from zadan.engine.state import RoomState
from zadan.store import messages
from zadan.values.cast import Character
from zadan.values.memory import MemoryMode
from zadan.values.messages import Message


async def view_of(state: RoomState, reader: Character) -> View:
    setup, settings, model = state.setup, state.settings, state.model(reader.model)
    conditions = Conditions(
        mode=MemoryMode.parse(
            reader.memory or setup.memory or setup.cast.memory or settings.memory or "auto"
        ),
        context=setup.context or settings.context,
        window=state.window(model),
        reply=reader.max_tokens or setup.sampling.max_tokens,
        sees=model.abilities.sees,
        zone=state.zone,
    )
    view = state.views.by_reader.get(reader.id)
    if view is None or view.conditions != conditions:
        view = await state.inspect(lambda sql, room: View(sql, room, reader, conditions))
        state.views.by_reader[reader.id] = view
    return view


async def recent_messages(state: RoomState) -> list[Message]:
    """Give the end of the branch, whispers and all."""
    recent = state.views.recent
    if recent is None:
        recent = state.views.recent = await state.inspect(
            lambda sql, room: messages.page(sql, room.id, RECENT)
        )
    return recent
