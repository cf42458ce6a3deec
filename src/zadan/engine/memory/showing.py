"""A character's prompt as one of several people may see it: without what they did not witness."""

from msgspec.structs import replace

from zadan.decisions import sharing
from zadan.decisions.prompting import layout, rules, window
from zadan.decisions.tokens import count_tokens
from zadan.engine import acting, seeing
from zadan.engine.memory.composing import Occasion
from zadan.engine.memory.reading import view_of
from zadan.engine.memory.views import View
from zadan.engine.state import RoomState
from zadan.values.cast import Character
from zadan.values.prompt import Prompt


async def shown_prompt(state: RoomState, speaker: Character, occasion: Occasion) -> Prompt:
    view, who = await view_of(state, speaker), acting.seat(state.snapshot)
    setup = sharing.seen_setup(who, state.setup)
    reader = setup.cast.named(speaker.name)
    sent = (line.message for line in view.lines if sharing.may_inform(line.message, occasion.reply))
    said = [*sharing.seen(who, sent), *filter(None, [occasion.supposed])]
    lines = replace(view.script, reader=None).lines([*said, occasion.reply], {})
    summary = view.summary if await is_summary_shown(state, view) else ""
    system, private = rules.system_sections(setup, reader), "\n".join(rules.private_notes(setup, reader, ""))
    sizes = {
        name: count_tokens(text) for name, text in (system | {"summary": summary, "private": private}).items()
    }
    return Prompt(
        system="\n\n".join(system.values()),
        turns=layout.turns(summary, lines),
        tail=private,
        sections={name: tokens for name, tokens in sizes.items() if tokens} | {"history": window.size(lines)},
    )


async def is_summary_shown(state: RoomState, view: View) -> bool:
    """A summary can't be told apart line by line, so it is shown whole or not at all."""
    if not state.setup.was_shared:
        return True
    through = max(view.step.summarised, view.step.made_at)
    is_written_by_hand = not view.step.summarised
    if is_written_by_hand and acting.actor() != state.snapshot.owner:
        return False
    return await state.inspect(lambda sql, room: seeing.has_seen_all(sql, room, view.reader.id, through))
