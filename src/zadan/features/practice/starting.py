"""Choosing what to practise, and getting the talk going."""

import asyncio
from typing import Unpack

from msgspec.structs import replace

from zadan.engine import openings
from zadan.engine.casting import able_to_speak
from zadan.engine.options import PracticeOptions
from zadan.engine.practice.choosing import chosen, not_practising
from zadan.engine.room import AsyncRoom
from zadan.engine.round import Round
from zadan.features.presence import go_on, setup_of
from zadan.formats.scenes import scenes_in
from zadan.values.messages import Message
from zadan.values.room import Practice, Scene


async def practise(room: AsyncRoom, **wanted: Unpack[PracticeOptions]) -> Practice | None:
    """Change the language, the level or the like, from the next reply on. What is left out stays."""
    state = await room.state()
    await state.update(lambda setup: replace(setup, practice=chosen(setup, wanted, state.settings)))
    return state.setup.practice


async def practice_of(room: AsyncRoom) -> Practice:
    if practice := (await setup_of(room)).practice:
        return practice
    raise not_practising()


async def open_talk(room: AsyncRoom) -> list[Message]:
    """Have a character ask an easy question, if the room is for practice and nothing has been said."""

    async def break_the_ice(this: Round) -> None:
        if this.state.snapshot.head is None:  # Another window may have been first.
            await openings.going_on()(this)

    is_due = (await setup_of(room)).practice and (await room.state()).snapshot.head is None
    return await room.play(break_the_ice) if is_due else []


async def scenes(room: AsyncRoom) -> tuple[Scene, ...]:
    return await asyncio.to_thread(scenes_in, (await practice_of(room)).language)


async def start_scene(room: AsyncRoom, name: str) -> list[Message]:
    """Set a scene, and have a character open it."""
    practice = await practise(room, scene=name)
    able = able_to_speak(await room.state())
    return await go_on(room, able[0].name) if able and practice and practice.scene else []
