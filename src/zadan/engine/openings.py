"""The ways in which a round can begin."""

from collections.abc import Sequence

from msgspec.structs import replace

from zadan.decisions import speakers
from zadan.decisions.sharing import is_person
from zadan.decisions.speakers import Due
from zadan.engine import acting, casting, seeing
from zadan.engine.memory.reading import recent_messages
from zadan.engine.requests import checked_text, next_message
from zadan.engine.round import Round
from zadan.engine.rounds import Opening
from zadan.engine.state import RoomState
from zadan.store import messages, tree
from zadan.values.cast import Character
from zadan.values.errors import Forbidden, InvalidInput
from zadan.values.events import RoomChanged
from zadan.values.messages import Message, Picture


def saying(
    text: str, *, to: str | None = None, pictures: Sequence[Picture] = (), key: str | None = None
) -> Opening:
    """The person says `text`, or whispers it `to` one character. A repeat of `key` does nothing."""
    text = checked_text(text, may_be_blank=bool(pictures))

    async def say(this: Round) -> None:
        state, user = this.state, acting.person_in(this.state.snapshot)
        if key is not None and await state.read(messages.has_request_key, key):
            return
        audience = state.setup.audience if to is None else frozenset([user.id, _present(state, to).id])
        line = replace(
            next_message(state, user, text, audience), whisper=to is not None, pictures=tuple(pictures)
        )
        await this.add(line, key)
        await this.answer(line)

    return say


def going_on(name: str | None = None) -> Opening:
    """The characters carry on without the person, starting with `name` if one is given."""

    async def go_on(this: Round) -> None:
        state = this.state
        if name:
            due = Due(_present(state, name), "requested")
        elif able := casting.able_to_speak(state):
            due = speakers.next_speaker(able, await casting.public_history(state))
        else:
            raise InvalidInput("Everyone is muted or away. /unmute or /join one of them.")
        await this.talk([due], None, None)

    return go_on


async def retrying(this: Round) -> None:
    """The last reply is written again, beside the old one. A line that got no reply gets one."""
    state = this.state
    recent = await recent_messages(state)
    if not recent:
        raise InvalidInput("There is nothing to retry yet. Say something first.")
    last = recent[-1]
    if state.setup.was_shared:
        await state.inspect(seeing.require_own_round)
        if not seeing.seen(state.snapshot, [last]):
            raise Forbidden("Somebody has whispered since, so the last reply can't be written again.")
    speaker = next((each for each in state.setup.cast.characters if each.id == last.author_id), None)
    if speaker is None:
        return await this.answer(last)
    _present(state, speaker.name)
    try:
        await this.lease.write(lambda sql, room: tree.move_head(sql, room.id, last.parent))
        state.publish(RoomChanged())
        due = Due(speaker, last.reason or "requested")
        await this.talk([due], _persons_last(recent), last, hand_over=False)
    finally:
        if not this.replies:
            await this.lease.write(lambda sql, room: tree.move_head(sql, room.id, last.id))
            state.publish(RoomChanged())


def _persons_last(recent: Sequence[Message]) -> Message | None:
    """Find the line that the last reply answered, unless it was said to a different audience."""
    line = next((each for each in reversed(recent) if is_person(each.author_id)), None)
    return line if line and line.audience == recent[-1].audience else None


def _present(state: RoomState, name: str) -> Character:
    character = state.setup.cast.named(name)
    if character.id in state.setup.away:
        raise InvalidInput(f"{character.name} is away. /join {character.name} first.")
    return character
