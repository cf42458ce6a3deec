"""The request for one reply, built the same way whether it is to be sent or only shown."""

from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions.prompting import window
from zadan.engine.equipment import declaration_tokens
from zadan.engine.memory.composing import Composition, Occasion, compose
from zadan.engine.memory.reading import view_of
from zadan.engine.state import RoomState
from zadan.values.cast import Character, Person
from zadan.values.errors import InvalidInput
from zadan.values.messages import Audience, Message
from zadan.values.model import Request
from zadan.values.tools import Tool

MAX_LINE_CHARACTERS = 5_000_000
MOST_RESULT_TOKENS = 4000
RESULT_SHARE = 0.3


class Prepared(Struct, frozen=True):
    request: Request
    composition: Composition
    spare: int  # Tokens kept free for tools' results.


async def prepare(
    state: RoomState, speaker: Character, occasion: Occasion, tools: tuple[Tool, ...]
) -> Prepared:
    declared = spare = 0
    if tools:
        declared = declaration_tokens(tools)
        space = (await view_of(state, speaker)).space - declared
        spare = max(min(int(space * RESULT_SHARE), MOST_RESULT_TOKENS), 64)
    composition = await compose(state, speaker, replace(occasion, reserved=declared + spare))
    prompt = composition.prompt
    if tools:
        prompt = replace(prompt, sections={**prompt.sections, "tools": declared})
    sampling = occasion.sampling.over(speaker.sampling).over(state.setup.sampling)
    if speaker.template and (template := (await view_of(state, speaker)).template):
        sampling = sampling.over(template.form.sampling)
    limit = window.reply_limit(
        sampling.max_tokens, state.window(state.model(speaker.model)), prompt.tokens + spare
    )
    request = Request(prompt, replace(sampling, max_tokens=limit), cache_key=state.cache_key)
    return Prepared(request, composition, spare)


def next_message(state: RoomState, author: Character | Person, text: str, audience: Audience) -> Message:
    """Make the message that would follow the head, said now."""
    return Message(
        id=state.snapshot.last_id + 1,
        parent=state.snapshot.head,
        author=author.name,
        author_id=author.id,
        text=text,
        at=datetime.now(UTC),
        audience=audience,
    )


def checked_text(text: str, *, may_be_blank: bool = False) -> str:
    """Refuse what cannot be a line, and mend what no database can hold."""
    if len(text) > MAX_LINE_CHARACTERS:
        raise InvalidInput(f"That line is over the limit of {MAX_LINE_CHARACTERS:,} characters. Split it up.")
    text = text.replace("\0", "").encode(errors="replace").decode()
    if not (text.strip() or may_be_blank):
        raise InvalidInput("The line is empty. Write something to say.")
    return text
