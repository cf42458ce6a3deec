"""Who answers a person's line, given who is present and what the cast's policy is."""

from collections.abc import Sequence

from zadan.decisions import speakers
from zadan.decisions.prompting import rules
from zadan.decisions.prompting.quoting import defuse, quote
from zadan.decisions.speakers import Due
from zadan.decisions.tokens import clip
from zadan.decisions.visibility import witnessed
from zadan.engine import asking
from zadan.engine.memory.reading import recent_messages
from zadan.engine.state import RoomState
from zadan.values.cast import Character
from zadan.values.errors import ModelError
from zadan.values.events import Notice
from zadan.values.messages import Message
from zadan.values.model import Request, Sampling
from zadan.values.prompt import Prompt, Turn

PICKER_LINES = 8
PICKER_LINE_TOKENS = 150


def able_to_speak(state: RoomState) -> list[Character]:
    return [character for character in state.setup.present if character.id not in state.setup.muted]


async def public_history(state: RoomState) -> list[Message]:
    """Give the recent lines that everyone present heard. A secret must not even sway who speaks."""
    present = [character.id for character in state.setup.present]
    return [
        line for line in await recent_messages(state) if all(witnessed(who, line.audience) for who in present)
    ]


async def first_speakers(state: RoomState, line: Message) -> list[Due]:
    cast = state.setup.cast
    hearers = [each for each in state.setup.present if witnessed(each.id, line.audience)]
    if line.whisper and hearers:
        return [Due(each, "whisper") for each in hearers]
    able = [each for each in hearers if each.id not in state.setup.muted]
    called = speakers.called(line.text, cast.characters)
    for character, reason in called:
        if reason == "named" and character not in able:
            state.publish(Notice(_why_silent(state, character)))
    if answering := [due for due in called if due.character in able]:
        return answering
    if cast.guests and speakers.is_between_people(line, cast.people, await recent_messages(state)):
        return []
    if not able:
        state.publish(Notice("Nobody can answer: everyone is muted or away. /unmute or /join one of them."))
        return []
    history = [each for each in await public_history(state) if each.id < line.id]
    if cast.policy == "model" and len(able) > 1 and (choice := await _pick(state, able, [*history, line])):
        return [Due(choice, "picked")]
    return speakers.unprompted(line.text, cast.policy, able, history)


def _why_silent(state: RoomState, character: Character) -> str:
    name = character.name
    if character.id in state.setup.muted:
        return f"{name} is muted. /unmute {name} changes that."
    return f"{name} is away and did not hear that. /join {name} changes that."


async def _pick(state: RoomState, able: Sequence[Character], lines: Sequence[Message]) -> Character | None:
    choices = [character.name for character in able]
    names = [*(person.name for person in state.setup.cast.people), *choices]
    said = [
        f"{line.author}: {quote(clip(line.text, PICKER_LINE_TOKENS), names)}"
        for line in lines[-PICKER_LINES:]
    ]
    prompt = Prompt(
        system=defuse(rules.PICK_SPEAKER.format(cast=rules.personas(able))),
        turns=(Turn("user", "\n".join([*said, f"[Who speaks next: {', '.join(choices)}?]"])),),
    )
    try:
        answer = await asking.ask(
            state, state.model(), Request(prompt, Sampling(temperature=0, max_tokens=32))
        )
    except ModelError:
        return None  # The usual rule takes over, and the speaker's own request reports the trouble.
    return speakers.picked(answer, able)
