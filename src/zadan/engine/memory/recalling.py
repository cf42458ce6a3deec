"""Bringing old lines back for one reply, from this room and from the character's others."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from zadan.decisions.prompting import rules
from zadan.decisions.prompting.script import Recollection
from zadan.decisions.recall import calls_for_recall, recall_budget
from zadan.engine.memory.views import View
from zadan.engine.state import RoomState
from zadan.store import rooms
from zadan.store.database import Sql
from zadan.store.recall import recall
from zadan.values.cast import Cast
from zadan.values.messages import Message

OTHER_ROOMS = 50
_EVERYTHING = 2**62


def as_question(line: Message | None, cast: Cast) -> Message | None:
    """Pass on the person's line if it calls for recall. Small talk does not."""
    names = [
        *(person.name for person in cast.people),
        *(name for character in cast.characters for name in character.names),
    ]
    return line if line and calls_for_recall(line.text, names) else None


async def from_this_room(
    state: RoomState, view: View, question: Message, before: int, space: int
) -> Recollection:
    budget = min(recall_budget(view.cap), space)
    found = await state.read(_search, view, question, before, budget)
    return _within(view, found, space, rules.RECALL_HEADING)


async def from_other_rooms(state: RoomState, view: View, question: Message) -> Recollection:
    """Search all the reader's rooms if memory across rooms is on here, and otherwise those where it is."""
    find = rooms.with_character if view.reader.id in state.setup.roaming else rooms.shared_by
    budget = recall_budget(view.cap) // 3

    def search_each(sql: Sql, here: int) -> list[Message]:
        others = [room for room in find(sql, state.snapshot.owner, view.reader.id) if room != here]
        found = [_search(sql, room, view, question, _EVERYTHING, budget) for room in others[:OTHER_ROOMS]]
        return list(filter(None, chain(*zip_longest(*found))))  # Each room's best, then each one's second.

    heading = rules.ELSEWHERE_HEADING.format(name=view.reader.name)
    return _within(view, await state.read(search_each), budget, heading)


def _search(sql: Sql, room: int, view: View, question: Message, before: int, budget: int) -> list[Message]:
    cast = view.script.cast
    names = {name: character.id for character in cast.characters for name in character.names}
    return recall(
        sql,
        room,
        view.reader.id,
        question.text,
        names=names | {person.name: person.id for person in cast.people},
        asker=question.author_id,
        before=before,
        budget=budget,
        now=question.at.astimezone(view.conditions.zone),
    )


def _within(view: View, best_first: Sequence[Message], space: int, heading: str) -> Recollection:
    """Set lines out, dropping the weakest until the rest fit, headings included."""
    while (recollection := view.script.recollection(best_first, heading)).tokens > max(space, 0):
        best_first = best_first[: max(len(best_first) * space // recollection.tokens, 0)]
    return recollection
