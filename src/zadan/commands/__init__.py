"""Slash commands, defined once for the terminal and the web page.

Each family is a module that exports a tuple of commands. Replies reach a face as the room's events.
"""

import difflib
import re
from collections.abc import Sequence

from zadan.commands import branches, memory, practice, rooms, talk
from zadan.commands.command import Call, Command, Outcome
from zadan.commands.wording import help_text
from zadan.engine import openings
from zadan.engine.room import AsyncRoom
from zadan.values.cast import fold
from zadan.values.errors import InvalidInput
from zadan.values.messages import Picture

__all__ = ["COMMANDS", "Command", "Outcome", "command_named", "is_command", "parse", "run_line"]

# A second slash makes it a path or an escape, and so ordinary text.
_COMMAND = re.compile(r"[/／]([^\s/／]+|$)(?:\s+|$)")
_ESCAPE = re.compile(r"\A(\s*)[/／](?=[/／])")


async def _help(call: Call) -> str:
    listed = [command_named(call.argument)] if call.argument else COMMANDS
    return help_text((command.usage, command.help) for command in listed)


COMMANDS: tuple[Command, ...] = (
    *talk.COMMANDS,
    *branches.COMMANDS,
    *memory.COMMANDS,
    *rooms.COMMANDS,
    *practice.COMMANDS,
    Command("help", "[COMMAND]", "List the commands. Start a line with // to say a /.", _help, "command"),
)


def parse(line: str) -> tuple[str, str] | None:
    """Split a command into its name and its argument. Anything else gives None."""
    line = line.strip()
    if not (match := _COMMAND.match(line)):
        return None
    name = fold(match[1]) or "help"
    # Pasted text runs nothing. But a whisper of several lines must never be said aloud.
    if len(line.splitlines()) > 1 and name != "whisper":
        return None
    return name, line[match.end() :]


def is_command(line: str) -> bool:
    return parse(line) is not None


def command_named(name: str) -> Command:
    commands, name = {command.name: command for command in COMMANDS}, fold(name).removeprefix("/")[:40]
    if name in commands:
        return commands[name]
    nearest = [each for each in commands if each.startswith(name)] or difflib.get_close_matches(
        name, commands
    )
    hint = (
        f"Did you mean /{nearest[0]}?" if nearest else "/help lists them, and // starts a line with a slash."
    )
    raise InvalidInput(f"There is no command /{name}, so nothing was sent. {hint}")


async def run_line(
    room: AsyncRoom, line: str, *, pictures: Sequence[Picture] = (), key: str | None = None
) -> Outcome:
    """Say the line, or run the command that it is. A line that repeats an earlier `key` is not said again."""
    if parsed := parse(line):
        name, argument = parsed
        command = command_named(name)
        call = Call(command, room, argument, tuple(pictures), key)
        if argument and not command.arguments:  # "/undo 3" must not pass for having undone three.
            raise call.misuse()
        result = await command.run(call)
        return result if isinstance(result, Outcome) else Outcome(result or "")
    is_pasted = len(line.strip().splitlines()) > 1
    await room.play(
        openings.saying(line if is_pasted else _ESCAPE.sub(r"\1", line), pictures=pictures, key=key)
    )
    return Outcome()
