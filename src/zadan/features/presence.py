"""Who is in the room, who may speak, and who they are."""

from msgspec.structs import replace

from zadan.decisions.sharing import seen_setup
from zadan.engine import acting, openings
from zadan.engine.opening import checked, with_cast, with_practice
from zadan.engine.room import AsyncRoom
from zadan.models import open_model
from zadan.values.cast import Cast, Character
from zadan.values.messages import Message
from zadan.values.room import Setup


async def setup_of(room: AsyncRoom) -> Setup:
    """Read the room's cast, model and settings as they are now."""
    state = await room.state()
    await state.refresh()
    return seen_setup(acting.seat(state.snapshot), state.setup)


async def go_on(room: AsyncRoom, name: str | None = None) -> list[Message]:
    """Let the characters talk without the person, starting with `name` if one is given."""
    return await room.play(openings.going_on(name))


async def mute(room: AsyncRoom, name: str, muted: bool = True) -> Character:
    """Rest a character. It still hears everything."""
    return await mark(room, name, "muted", muted)


async def leave(room: AsyncRoom, name: str) -> Character:
    """Send a character out. It never learns what is said until it joins again."""
    return await mark(room, name, "away", True)


async def join(room: AsyncRoom, name: str) -> Character:
    return await mark(room, name, "away", False)


async def recast(room: AsyncRoom, cast: Cast) -> None:
    """Replace the cast and keep the chat. A character that keeps its id keeps its past."""
    state = await room.state()
    await state.update(
        lambda setup: checked(
            with_practice(with_cast(setup, acting.permitted(cast)), setup.cast, {}, state.settings)
        )
    )


async def use_model(room: AsyncRoom, spec: str) -> None:
    state = await room.state()
    acting.require_host(state.snapshot)
    if spec != state.setup.model:
        acting.require_free_choice_of_model()
    open_model(spec, state.settings)
    await state.update(lambda setup: replace(setup, model=spec, windows={}))


async def mark(room: AsyncRoom, name: str, group: str, is_member: bool) -> Character:
    """Put a character in one of the setup's sets of ids, or take it out."""
    character = (await setup_of(room)).cast.named(name)

    def change(setup: Setup) -> Setup:
        others = getattr(setup, group) - {character.id}
        return replace(setup, **{group: others | {character.id} if is_member else others})

    await (await room.state()).update(change)
    return character
