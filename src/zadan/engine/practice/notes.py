"""The passing note that ends a character's prompt, after everything that a model caches."""

from zadan.decisions.practice import rules
from zadan.decisions.prompting.quoting import defuse
from zadan.engine.state import RoomState
from zadan.store import practice_cards
from zadan.values.cast import Character
from zadan.values.messages import Message
from zadan.values.room import Practice

DUE_WORDS = 12
WORDS_A_REPLY = 3


async def note_for(state: RoomState, practice: Practice, reader: Character, reply: Message) -> str:
    user = state.setup.cast.user
    if reply.parent is None or (practice.scene and reply.reason == "requested"):
        return f"{rules.invitation(practice, user.name)}\n{rules.reminder(practice, ())}"
    if state.setup.was_shared:  # A person's words are their own business.
        return rules.reminder(practice, ())
    due = await state.read(
        practice_cards.due_words, state.snapshot.owner, practice.language, reader.id, reply.at, DUE_WORDS
    )
    start = reply.id % max(len(due), 1)  # Each reply is offered different ones.
    return defuse(rules.reminder(practice, (due[start:] + due[:start])[:WORDS_A_REPLY]))
