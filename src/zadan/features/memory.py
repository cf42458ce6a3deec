"""What the person can see and change of the characters' memory."""

from msgspec.structs import replace

from zadan.engine import acting
from zadan.engine.editing import erase_traces
from zadan.engine.memory.reading import view_of
from zadan.engine.memory.showing import is_summary_shown
from zadan.engine.memory.stepping import save_step
from zadan.engine.memory.summaries import summarise_once
from zadan.engine.opening import checked
from zadan.engine.requests import checked_text
from zadan.engine.room import AsyncRoom
from zadan.features.presence import mark, setup_of
from zadan.store import rooms, steps
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import Character
from zadan.values.errors import InvalidInput, NotFound
from zadan.values.events import RoomChanged
from zadan.values.messages import Usage
from zadan.values.room import Note, Setup

MAX_NOTES_CHARACTERS = 20_000


async def remember(room: AsyncRoom, text: str) -> None:
    """Pin a note in the prompt of every character who is present."""
    text = " ".join(checked_text(text).split())

    def pin(setup: Setup) -> Setup:
        if len(text) + sum(len(note.text) for note in setup.notes) > MAX_NOTES_CHARACTERS:
            raise InvalidInput(
                f"Notes are limited to {MAX_NOTES_CHARACTERS:,} characters in all. Remove some with /memory."
            )
        return replace(
            setup,
            notes=(*setup.notes, Note(text, setup.audience if setup.away or setup.cast.guests else None)),
        )

    await (await room.state()).update(pin)


async def notes(room: AsyncRoom) -> list[str]:
    return [note.text for note in (await setup_of(room)).notes]


async def unpin(room: AsyncRoom, number: int) -> None:
    """Erase a pinned note. The first is number 1."""

    def remove(setup: Setup) -> Setup:
        if not 0 < number <= len(setup.notes):
            raise NotFound(f"There is no note {number}. /memory lists them.")
        return replace(setup, notes=setup.notes[: number - 1] + setup.notes[number:])

    state = await room.state()
    await state.update(remove)
    await erase_traces(state.database, state.snapshot.id)


async def use_memory(room: AsyncRoom, mode: str) -> None:
    await (await room.state()).update(lambda setup: checked(replace(setup, memory=mode)))


async def share_memory(room: AsyncRoom, name: str, shared: bool = True) -> Character:
    """Let a character carry what it witnessed between this room and the person's others."""
    return await mark(room, name, "roaming", shared)


async def summaries(room: AsyncRoom) -> dict[str, str]:
    """Give each character's summary of what has left its window, by name. It is empty at first."""
    state = await room.state()
    await state.refresh()
    views = [await view_of(state, each) for each in state.setup.cast.characters]
    return {
        view.reader.name: view.step.summary if await is_summary_shown(state, view) else "" for view in views
    }


async def correct_summary(room: AsyncRoom, text: str, name: str | None = None) -> None:
    """Replace one character's summary, or the one that the whole cast shares."""
    state, cast, text = await room.state(), (await setup_of(room)).cast, checked_text(text)
    acting.require_host(state.snapshot)
    readers = [cast.named(name)] if name else cast.characters
    views = [view for each in readers if (view := await view_of(state, each)).conditions.mode.summarises]
    if not views:
        raise InvalidInput("This memory mode keeps no summary. Use --memory auto or summary.")
    if len({view.step.summary for view in views}) > 1:
        # One text for all would tell some of them what they did not witness.
        raise InvalidInput(
            "The characters have different summaries. Say whose to correct: /summary NAME TEXT."
        )

    def save(sql: Sql, snapshot: Snapshot) -> None:
        for view in views:
            current = steps.latest(sql, snapshot, view.reader.id, "")
            steps.save(sql, snapshot.id, view.reader.id, "", replace(current, summary=text))

    await state.write(save)
    state.publish(RoomChanged())


async def summarise(room: AsyncRoom) -> None:
    """Summarise all that lies before the window, imported lines included. It may take many requests."""
    state = await room.state()
    acting.require_host(state.snapshot)
    for character in (await setup_of(room)).cast.characters:
        view = await view_of(state, character)
        if view.conditions.mode.summarises:
            if step := view.step_if_full():
                await save_step(state, character, step)
            while await summarise_once(state, character, backlog=True):
                pass
    state.publish(RoomChanged())


async def usage(room: AsyncRoom) -> Usage:
    """Total the tokens of every request that the room has made, summaries included."""
    return await (await room.state()).read(rooms.usage)
