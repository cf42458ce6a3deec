"""Taking things back: other answers, edits, and erasing for good."""

from zadan.commands.command import Call, Command, first_word
from zadan.commands.wording import numbered
from zadan.features import branches
from zadan.values.errors import InvalidInput
from zadan.values.messages import Message

LOG_LINES = 10
LINES_SEARCHED = 100


async def _retry(call: Call) -> None:
    await call.room.retry()


async def _edit(call: Call) -> str | None:
    cast, (word, rest) = await call.cast(), first_word(call.required())
    person = await call.person()
    if not word.lstrip("#＃").isdecimal():
        edited = await call.room.edit((await _persons_last(call, person.id)).id, call.argument)
    elif rest:
        edited = await call.room.edit(word.lstrip("#＃"), rest)
    else:
        raise call.misuse()
    if edited.author_id != person.id:
        return f"The chat now goes on from\n{numbered([edited], cast)}"
    await call.room.retry()
    return None


async def _persons_last(call: Call, person: str) -> Message:
    for line in reversed(await branches.recent(call.room, LINES_SEARCHED)):
        if line.author_id == person:
            return line
    raise InvalidInput("There is no recent line of yours to edit. Give an id from /log: /edit ID TEXT.")


async def _undo(call: Call) -> str:
    return f"Taken back:\n{numbered(await call.room.undo(), await call.cast())}"


async def _alt(call: Call) -> str:
    cast = await call.cast()
    if call.argument:
        await branches.switch(call.room, call.argument)
        return f"The chat now ends with\n{numbered(await branches.recent(call.room, 3), cast, whole=True)}"
    for line in reversed(await branches.recent(call.room, LINES_SEARCHED)):
        if len(versions := await branches.alternatives(call.room, line.id)) > 1:
            return f"{numbered(versions, cast)}\nYou are on #{line.id}. /alt ID moves to another."
    return "No recent line has alternatives. /retry and /edit make them."


async def _forget(call: Call) -> str:
    await call.room.forget(call.required())
    return f"Message {call.argument} is erased for good. Forks and exports keep their own copies."


async def _log(call: Call) -> str:
    count = call.argument or str(LOG_LINES)
    if not (count.isdecimal() and len(count) < 7 and int(count)):
        raise call.misuse()
    lines = await branches.recent(call.room, int(count))
    return numbered(lines, await call.cast(), whole=True) or "Nothing has been said yet."


COMMANDS = (
    Command("retry", "", "Have the last reply written again.", _retry),
    Command("edit", "[ID] TEXT", "Change your last line, or message ID.", _edit),
    Command("undo", "", "Take back your last line and its replies.", _undo),
    Command("alt", "[ID]", "List what /retry and /edit replaced, or go back to it.", _alt),
    Command("log", "[COUNT]", "Show the last lines with their ids.", _log),
    Command("forget", "ID", "Erase a message for good.", _forget),
)
