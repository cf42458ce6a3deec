"""Who speaks, and who hears."""

from zadan.commands.command import Call, Command, split_name
from zadan.engine import openings
from zadan.features import presence


async def _next(call: Call) -> None:
    await presence.go_on(call.room, await call.name() if call.argument else None)


async def _whisper(call: Call) -> None:
    listener, text = split_name(await call.cast(), call.required())
    if not (text or call.pictures):
        raise call.misuse()
    await call.room.play(openings.saying(text, to=listener.name, pictures=call.pictures, key=call.key))


async def _mute(call: Call) -> str:
    character = await presence.mute(call.room, await call.name())
    return f"{character.name} listens, and won't speak until you /unmute {character.name}."


async def _unmute(call: Call) -> str:
    character = await presence.mute(call.room, await call.name(), muted=False)
    return f"{character.name} can speak again."


async def _leave(call: Call) -> str:
    character = await presence.leave(call.room, await call.name())
    return f"{character.name} has left, and will never know what is said until you /join {character.name}."


async def _join(call: Call) -> str:
    return f"{(await presence.join(call.room, await call.name())).name} is here."


COMMANDS = (
    Command("next", "[NAME]", "Let the characters go on without you.", _next, "character"),
    Command("whisper", "NAME TEXT", "Say something that only NAME hears.", _whisper, "character"),
    Command("mute", "NAME", "Rest a character. It still listens.", _mute, "character"),
    Command("unmute", "NAME", "Let it speak again.", _unmute, "character"),
    Command("leave", "NAME", "Send a character out of earshot.", _leave, "character"),
    Command("join", "NAME", "Bring it back.", _join, "character"),
)
