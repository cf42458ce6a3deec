"""What the characters remember."""

from collections import defaultdict

from zadan.commands.command import Call, Command, first_word, split_name
from zadan.features import memory
from zadan.features.presence import setup_of
from zadan.values.cast import fold


async def _remember(call: Call) -> str:
    await memory.remember(call.room, call.required())
    return "Pinned. /memory lists the notes."


async def _memory(call: Call) -> str:
    action, rest = first_word(call.argument)
    match fold(action):
        case "":
            pass
        case "remove" if rest.isdecimal() and len(rest) < 7:
            await memory.unpin(call.room, int(rest))
        case "mode" if rest:
            await memory.use_memory(call.room, fold(rest))
        case "share" | "unshare" as change if rest:
            character, _ = split_name(await call.cast(), rest)
            await memory.share_memory(call.room, character.name, change == "share")
        case _:
            raise call.misuse()
    return await _overview(call)


async def _overview(call: Call) -> str:
    setup, settings = await setup_of(call.room), (await call.room.state()).settings
    own_modes = [f"{each.name}: {each.memory}" for each in setup.cast.characters if each.memory]
    mode = setup.memory or setup.cast.memory or settings.memory or "auto"
    sharing = [each.name for each in setup.cast.characters if each.id in setup.roaming]
    notes = [f"{number}. {note.text}" for number, note in enumerate(setup.notes, 1)]
    return "\n".join(
        [
            f"Mode: {'; '.join([mode, *own_modes])}",
            f"Remembers your other rooms: {', '.join(sharing) or 'nobody'}",
            *(notes or ["No notes are pinned. /remember TEXT pins one."]),
        ]
    )


async def _summary(call: Call) -> str:
    cast, text = await call.cast(), call.argument
    if fold(text) == "update":
        await memory.summarise(call.room)
    elif text and not cast.find(text):
        # A summary often starts with a name, so a name is read only where one is needed.
        if len(set((await memory.summaries(call.room)).values())) > 1:
            reader, correction = split_name(cast, text)
            await memory.correct_summary(call.room, correction, reader.name)
        else:
            await memory.correct_summary(call.room, text)
    return _by_readers(await memory.summaries(call.room))


def _by_readers(summaries: dict[str, str]) -> str:
    readers = defaultdict(list)
    for name, summary in summaries.items():
        if summary:
            readers[summary].append(name)
    blocks = (f"Summary for {', '.join(names)}:\n{summary}" for summary, names in readers.items())
    return (
        "\n\n".join(blocks) or "There is no summary yet. One is written when the chat outgrows the context."
    )


COMMANDS = (
    Command("remember", "TEXT", "Pin a note for everyone who is here.", _remember),
    Command(
        "memory",
        "[remove NUMBER | mode MODE | share NAME | unshare NAME]",
        "Notes, the mode, and who remembers your other rooms.",
        _memory,
        words=("remove", "mode", "share", "unshare"),
    ),
    Command(
        "summary",
        "[update | [NAME] TEXT]",
        "Show the summary, bring it up to date, or correct it.",
        _summary,
        "character",
        ("update",),
    ),
)
