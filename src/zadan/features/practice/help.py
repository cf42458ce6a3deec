"""Help on request. None of it is said in the room, and an answer is asked of a model only once."""

import asyncio
from hashlib import sha256

from zadan.decisions.languages import language_name
from zadan.decisions.practice import helping
from zadan.decisions.sharing import is_person
from zadan.decisions.tokens import count_tokens
from zadan.engine import acting, asking
from zadan.engine.practice.coach import tutor
from zadan.engine.requests import checked_text
from zadan.engine.room import AsyncRoom
from zadan.features import branches
from zadan.features.practice.readings import readings
from zadan.features.practice.starting import practice_of
from zadan.store import practice as store
from zadan.values.cast import fold
from zadan.values.errors import InvalidInput, ModelError
from zadan.values.messages import Message
from zadan.values.practice import Ruby

MessageId = int | str | None
"""None means the characters' last line."""

LINES_SEARCHED = 200


async def translate(room: AsyncRoom, message_id: MessageId = None) -> str:
    """Put a message into the learner's own language."""
    practice = await practice_of(room)
    if practice.native == practice.language:
        raise InvalidInput(
            f"Your own language is set to {language_name(practice.native)} too. "
            "Set it with --native LANGUAGE or /practice native LANGUAGE."
        )
    return await answer(room, "translate", await line_of(room, message_id))


async def explain(room: AsyncRoom, word: str = "", message_id: MessageId = None) -> str:
    """Explain a word as it was last used, or with no word, a whole message."""
    if not word.strip():
        return await answer(room, "explain", await line_of(room, message_id))
    word = checked_text(word).strip()
    return await answer(room, "explain", await line_with(room, word, message_id), word)


async def hints(room: AsyncRoom) -> list[str]:
    """Suggest up to three replies to the characters' last line."""
    return (await answer(room, "hint", await line_of(room, None))).splitlines()


async def how_to_say(room: AsyncRoom, text: str) -> str:
    return await answer(room, "how", checked_text(text).strip())


async def reading_of(room: AsyncRoom, message_id: MessageId = None) -> list[Ruby]:
    """Give a message with its furigana or its romanisation. No model is called."""
    practice, line = await practice_of(room), await line_of(room, message_id)
    return await asyncio.to_thread(readings, line.text, practice.language)


async def answer(room: AsyncRoom, kind: helping.Help, about: Message | str | None, word: str = "") -> str:
    state, practice = await room.state(), await practice_of(room)
    text, source = (about.text, about.id) if isinstance(about, Message) else (about or "", None)
    if count_tokens(text + word) > helping.LONGEST_TOKENS:
        raise InvalidInput("That is too long to help with at once. Ask about a few sentences of it.")
    model, request = tutor(state, practice), helping.help_request(kind, practice, text, word)
    person = acting.actor()
    question = sha256(f"{model.spec} {source} {request.prompt}".encode()).hexdigest()
    if stored := await state.read(store.stored_help, person, question):
        return stored
    found = helping.usable(kind, await asking.ask(state, model, request), practice)
    if not found:
        raise ModelError(f"{model.spec} didn't answer in the right language. Try another with --coach-model.")
    await state.database.write(store.add_help, state.snapshot.id, person, question, source, found)
    return found


async def line_of(room: AsyncRoom, message_id: MessageId) -> Message:
    if message_id is not None:
        return await branches.message(room, message_id)
    for line in reversed(await branches.recent(room, LINES_SEARCHED)):
        if line.text and not is_person(line.author_id):
            return line
    raise InvalidInput("The characters haven't said anything yet. Say hello, or use /next.")


async def line_with(room: AsyncRoom, word: str, message_id: MessageId) -> Message | None:
    """Find the message given, or else the last that has `word`. A character's is a better example."""
    if message_id is not None:
        return await line_of(room, message_id)
    lines = [line for line in await branches.recent(room, LINES_SEARCHED) if fold(word) in fold(line.text)]
    return max(lines, key=lambda line: (not is_person(line.author_id), line.id), default=None)
