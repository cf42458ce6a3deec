"""The room as a whole: its cast and model, what it sends, and new rooms made from it."""

from zadan.commands.command import Call, Command, Outcome, split_name
from zadan.commands.wording import excerpt, prompt_text
from zadan.features import branches, memory, presence
from zadan.values.cast import Character
from zadan.values.room import Setup

DESCRIPTION_CHARACTERS = 400


async def _cast(call: Call) -> str:
    setup = await presence.setup_of(call.room)
    person = await call.person()
    others = ", ".join(each.name for each in setup.cast.people if each.id != person.id)
    rows = [_introduction(character, setup) for character in setup.cast.characters]
    return "\n".join(
        filter(
            None,
            [
                excerpt(setup.cast.scene, length=DESCRIPTION_CHARACTERS),
                *rows,
                others and f"People: {others}.",
                f"You are {person.name}.",
            ],
        )
    )


def _introduction(character: Character, setup: Setup) -> str:
    states = ["muted"] * (character.id in setup.muted) + ["away"] * (character.id in setup.away)
    remarks = ", ".join([*character.aliases, *states])
    heading = f"{character.name} ({remarks})" if remarks else character.name
    return (
        f"{heading}\n    {excerpt(character.persona, length=DESCRIPTION_CHARACTERS)}"
        if character.persona
        else heading
    )


async def _model(call: Call) -> str:
    if call.argument:
        await presence.use_model(call.room, call.argument)
    state, cast = await call.room.state(), await call.cast()
    own = [f"{each.name} uses {state.model(each.model).spec}." for each in cast.characters if each.model]
    return "\n".join([f"This room uses {state.setup.model}.", *own])


async def _prompt(call: Call) -> str:
    cast = await call.cast()
    reader, text = split_name(cast, call.argument) if call.argument else (cast.characters[0], "")
    return prompt_text(await call.room.prompt(reader.name, text or None))


async def _usage(call: Call) -> str:
    used = await memory.usage(call.room)
    share = f" ({used.cached / used.input:.0%})" if used.input else ""
    return f"{used.input:,} tokens sent, {used.cached:,} of them cached{share}. {used.output:,} received."


async def _new(call: Call) -> Outcome:
    name = await branches.start_afresh(call.room, call.argument or None)
    return Outcome(f"This is a new room, {name}. The old chat is kept as {call.room.name}.", name)


async def _fork(call: Call) -> Outcome:
    name = await branches.fork(call.room, call.argument or None)
    return Outcome(f"This is a copy, {name}. The original is kept as {call.room.name}.", name)


COMMANDS = (
    Command("cast", "", "Show who is here.", _cast),
    Command("model", "[SPEC]", "Show or change the room's model.", _model),
    Command(
        "prompt", "[NAME [TEXT]]", "Show what NAME is sent, with tokens by section.", _prompt, "character"
    ),
    Command("usage", "", "Show the tokens used and cached.", _usage),
    Command("new", "[ROOM]", "Start an empty room with the same cast.", _new),
    Command("fork", "[ROOM]", "Copy this chat into a new room.", _fork),
)
