"""Who speaks next, and why."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from zadan.decisions.addressees import calls, mentioned, spoken
from zadan.decisions.addressees.rules import rules_for
from zadan.decisions.addressees.speech import ends
from zadan.decisions.subjects import persona_subject, shared, subject
from zadan.values.cast import Character, Person, Policy
from zadan.values.messages import Message

REASONS = {
    "named": "was called by name",
    "everyone": "everyone was called",
    "asked": "was asked by another character",
    "follow-up": "was already talking with you",
    "suits": "suits the subject",
    "silent": "had been silent longest",
    "greeting": "you greeted the room",
    "in-order": "was next in order",
    "picked": "was picked by the model",
    "only": "was the only one who could answer",
    "whisper": "you whispered to them",
    "requested": "you asked them to go on",
}
SMALL_CAST = 4
"""The most characters who all answer a greeting."""


class Due(NamedTuple):
    character: Character
    reason: str  # A key of REASONS.


def called(text: str, present: Sequence[Character]) -> list[Due]:
    """List those whom a line calls by name, in its order, then the rest if it calls everyone."""
    places = dict.fromkeys(call.place for call in calls(text, tuple(each.names for each in present)))
    named = [Due(present[place], "named") for place in places if place is not None]
    rest = [Due(each, "everyone") for place, each in enumerate(present) if place not in places]
    return named + rest if None in places else named


def is_between_people(line: Message, people: Sequence[Person], history: Sequence[Message]) -> bool:
    """Tell whether a line calls another person, or answers one who has just called its author."""
    names = tuple((person.name,) for person in people)

    def called_by(message: Message) -> set[str]:
        found = (call.place for call in calls(message.text, names))
        return {people[place].id for place in found if place is not None} - {message.author_id}

    earlier = [each for each in history if each.id < line.id and not each.whisper]
    since = takewhile(lambda each: each.author_id != line.author_id and not each.reason, reversed(earlier))
    return bool(called_by(line)) or any(line.author_id in called_by(each) for each in since)


def unprompted(text: str, policy: Policy, able: Sequence[Character], history: Sequence[Message]) -> list[Due]:
    """Choose who answers a person's line that calls nobody. `history` is what came just before it."""
    if len(able) == 1:
        return [Due(able[0], "only")]
    if policy == "all":
        return [Due(each, "in-order") for each in able]
    if policy == "round-robin":
        return [Due(_next_in_order(able, history), "in-order")]
    line = ends(text)
    if len(able) <= SMALL_CAST and rules_for(line).greets(line):
        return [Due(each, "greeting") for each in able]
    return [_natural(line, able, history)]


def handed_to(reply: Message, able: Sequence[Character], people: Sequence[str] = ()) -> list[Due]:
    """List the characters from whom a reply wants an answer.

    With the names of the `people`, a question to one of them isn't taken for a question to a character.
    """
    others = [each for each in able if each.id != reply.author_id]
    found = calls(reply.text, (*(each.names for each in others), *((name,) for name in people)))
    sentences = spoken(reply.text) if found else []
    asked: list[Character] = []
    for call in found:
        if call.place is None:
            sentence = sentences[call.sentence]
            asked += others if _asks(sentence) and not rules_for(sentence).greets(sentence) else []
        elif call.place < len(others):
            # A call holds until somebody else is called: "Thanks, Emily. How was Kyoto?"
            until = next((each.sentence for each in found if each.sentence > call.sentence), None)
            asked += [others[call.place]] if any(map(_asks, sentences[call.sentence : until])) else []
    return [Due(each, "asked") for each in dict.fromkeys(asked)]


def next_speaker(able: Sequence[Character], history: Sequence[Message]) -> Due:
    """Choose who goes on when the person only listens: whoever was left asked, or else is quietest."""
    answered: set[str] = set()
    for message in reversed(history):
        by_person = _is_by_person(message, able)
        wanted = called(message.text, able) if by_person else handed_to(message, able)
        if due := next((each for each in wanted if each.character.id not in answered), None):
            return due
        if by_person:
            break
        answered.add(message.author_id)
    return Due(_longest_silent(able, history), "silent")


def picked(answer: str, able: Sequence[Character]) -> Character | None:
    """Read a model's choice of speaker. An answer that names nobody here, or several, picks nobody."""
    places = mentioned(answer.rpartition("</think>")[2], tuple(each.names for each in able))
    return able[places.pop()] if len(places) == 1 else None


def _natural(line: str, able: Sequence[Character], history: Sequence[Message]) -> Due:
    rules, about = rules_for(line), subject(line)
    moves_on = rules.changes_subject(line)
    if not moves_on and (asker := _answered(line, able, history)):
        return Due(asker, "follow-up")
    partner = None if moves_on else _partner(about, able, history)
    fit = {each: shared(about, persona_subject(each.persona)) for each in able}
    best = max(fit.values())
    if partner:
        thread = max(fit[partner], shared(about, _said_lately(partner, history)))
        if rules.refers_back(line) or not about or thread >= max(best, 1):
            return Due(partner, "follow-up")
    suited = [each for each in able if fit[each] == best]
    return Due(_longest_silent(suited, history), "suits" if len(suited) < len(able) else "silent")


def _partner(about: set[str], able: Sequence[Character], history: Sequence[Message]) -> Character | None:
    """Find whom the person was talking with, passing over those who only answered another character."""
    by_id = {each.id: each for each in able}
    replies = list(takewhile(lambda message: not _is_by_person(message, able), reversed(history)))
    last_line = history[-len(replies) - 1].text if len(replies) < len(history) else ""
    if len(named := called(last_line, able)) == 1:
        return named[0].character
    heard = [reply for reply in replies if reply.author_id in by_id]
    direct = [reply for reply in heard if reply.reason != "asked"] or heard
    if len(direct) > 1:  # Several answered: take the one whose answer the line picks up, else the last.
        direct.sort(key=lambda reply: -shared(about, subject(ends(reply.text))))
    return by_id[direct[0].author_id] if direct else None


def _answered(line: str, able: Sequence[Character], history: Sequence[Message]) -> Character | None:
    """Find the character whose question to the person this line answers."""
    opening = "".join(spoken(line)[:1])
    if not history or opening.endswith("?") or _asks(opening.replace("、", ",").partition(",")[0]):
        return None
    last = history[-1]
    if not any(map(_asks, spoken(last.text)[-2:])) or handed_to(last, able):
        return None
    return next((each for each in able if each.id == last.author_id), None)


def _said_lately(partner: Character, history: Sequence[Message]) -> set[str]:
    said = [message.text for message in history if message.author_id == partner.id][-1:]
    asked = [message.text for message in history if not message.reason][-1:]
    return subject(" ".join(map(ends, said + asked)))


def _next_in_order(able: Sequence[Character], history: Sequence[Message]) -> Character:
    places = {each.id: place for place, each in enumerate(able)}
    turns = [
        places[each.author_id] for each in history if each.author_id in places and each.reason != "asked"
    ]
    return able[(turns[-1] + 1) % len(able)] if turns else able[0]


def _longest_silent(able: Sequence[Character], history: Sequence[Message]) -> Character:
    last_spoke = {message.author_id: index for index, message in enumerate(history)}
    return min(able, key=lambda each: last_spoke.get(each.id, -1))


def _is_by_person(message: Message, able: Sequence[Character]) -> bool:
    # A muted character is not among the able, but its replies have a reason.
    return not message.reason and all(each.id != message.author_id for each in able)


def _asks(sentence: str) -> bool:
    return rules_for(sentence).asks(sentence)
