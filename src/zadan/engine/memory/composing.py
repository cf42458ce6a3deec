"""Building one character's prompt: what stays in the window, what is recalled, and what is private."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions import sharing
from zadan.decisions.prompting import layout, rules, window
from zadan.decisions.prompting.quoting import defuse
from zadan.decisions.prompting.script import NOTHING_RECALLED, Line, Recollection
from zadan.decisions.tokens import count_tokens
from zadan.engine.memory import recalling
from zadan.engine.memory.reading import view_of
from zadan.engine.memory.views import View
from zadan.engine.state import RoomState
from zadan.values.cast import Character
from zadan.values.events import Notice
from zadan.values.memory import Step
from zadan.values.messages import Message
from zadan.values.model import Sampling
from zadan.values.prompt import Prompt

LORE_SHARE = 0.25
LORE_LINES = 20
ROUND_LINES = 8
SHORTEST_LINE = 32
# The date and the cue that open and close a window, which its lines' own sizes leave out.
FRAME_TOKENS = 24


class Occasion(Struct, frozen=True, kw_only=True):
    """The reply that a prompt is for."""

    reply: Message  # Not yet written.
    question: Message | None = None  # The person's line, if it calls for recall.
    supposed: Message | None = None  # A line to treat as said, though it is not stored.
    reserved: int = 0  # Tokens to leave free for tools.
    sampling: Sampling = Sampling()  # What the round itself asks for.


class Composition(Struct, frozen=True, kw_only=True):
    prompt: Prompt
    history: Sequence[Message]
    recalled: tuple[int, ...]
    is_question_cut: bool  # The line just before the reply is the person's, and did not fit whole.
    step: Step | None  # Set if the window had to step. The caller stores it.
    crowded: bool  # With its private parts and tools, it is near enough to the cap to need a summary.


async def compose(state: RoomState, speaker: Character, occasion: Occasion) -> Composition:
    """Build the prompt. This stores nothing and calls no model."""
    view = await view_of(state, speaker)
    lines = [line for line in view.lines if line.message.id < occasion.reply.id]
    if state.setup.was_shared:
        lines = _discreet(view, lines, occasion.reply)
    if occasion.supposed:
        lines.append(view.script.line(occasion.supposed, lines))
    private = await _private_sections(state, view, lines, occasion)
    sections = view.sections | {"summary": count_tokens(view.summary)}
    sections |= {name: count_tokens(text) for name, text in private.items()}
    cue_tokens = view.script.line(occasion.reply, lines).tokens
    budget = view.cap - sum(sections.values()) - occasion.reserved - cue_tokens - FRAME_TOKENS
    budget += view.stretch(lines)

    kept, recalled, step = await _fit(state, view, lines, budget, occasion)
    pending = view.script.line(occasion.reply, kept, recalled)
    whole = [*kept, pending]
    sections["recalled"] = sum(line.recalled.tokens for line in whole)
    sections["history"] = window.size(whole) - sections["recalled"]
    # The cue comes again after private text, because a small model answers whatever it read last.
    tail = "\n".join([*private.values(), (pending.cue or "").rpartition("\n")[2]]).strip() if private else ""
    prompt = Prompt(
        system=view.system,
        turns=layout.turns(view.summary, whole),
        tail=tail,
        prefill="" if rules.is_solo(state.setup.cast) else f"{speaker.name}:",
        sections={name: tokens for name, tokens in sections.items() if tokens},
    )
    if view.template:
        prompt = view.template.prompt(prompt, view.summary, whole, private.values())
    is_nearly_full = window.size(whole) > budget * window.NEARLY_FULL
    return Composition(
        prompt=prompt,
        history=[line.message for line in kept],
        recalled=recalled.ids,
        is_question_cut=bool(kept) and kept[-1].cue is None and _is_cut(kept[-1]),
        step=step,
        crowded=view.conditions.mode.summarises and is_nearly_full,
    )


def _discreet(view: View, lines: Sequence[Line], reply: Message) -> list[Line]:
    """Leave out the whispers of other people than those who will hear the reply."""
    kept = [line for line in lines if sharing.may_inform(line.message, reply)]
    recalled = {line.message.id: _told(view, line.recalled, reply) for line in kept if line.recalled.text}
    return view.script.lines((line.message for line in kept), recalled)


def _told(view: View, found: Recollection, reply: Message) -> Recollection:
    allowed = {message.id for message in found.messages if sharing.may_inform(message, reply)}
    return _only(view, found, allowed.__contains__)


async def _fit(
    state: RoomState, view: View, lines: list[Line], budget: int, occasion: Occasion
) -> tuple[list[Line], Recollection, Step | None]:
    """Choose the lines that stay and those to recall, stepping the window if they don't all fit."""
    if last := view.conditions.mode.size:
        lines = lines[-last:]
        start = min(window.first_kept(lines, budget, budget), _start_of_round(lines, budget))
        return _afresh(view, lines[start:], budget), NOTHING_RECALLED, None
    spare, question = budget - window.size(lines), occasion.question
    can_recall = view.conditions.mode.kind == "auto" and lines and (view.step.through or spare < 0)
    if spare >= 0 and not (question and can_recall):
        return lines, NOTHING_RECALLED, None

    start = window.first_kept(lines, budget * window.KEPT_WITH_SUMMARY, budget, view.fewest)
    start = min(start, _start_of_round(lines, budget))
    found = NOTHING_RECALLED
    if question and can_recall:
        space = budget - sum(line.tokens for line in lines[start:])
        found = await recalling.from_this_room(state, view, question, lines[start].message.id, space)
        found = _told(view, found, occasion.reply)
    shown = {line.message.id for line in lines}.union(
        *(line.recalled.ids for line in lines if line.recalled.text)
    )
    if spare >= 0 and (unseen := _only(view, found, lambda number: number not in shown)).tokens <= spare:
        return lines, unseen, None

    if not (view.conditions.mode.summarises and any(not line.message.backlog for line in lines[:start])):
        space = budget - found.tokens
        start = min(start, window.first_kept(lines, space * window.KEPT_WITHOUT, space, view.fewest))
    kept = _afresh(view, lines[start:], budget)
    through = lines[start - 1].message.id if start else view.step.through
    step = replace(view.step, through=through, made_at=state.snapshot.last_id)
    return kept, _only(view, found, lambda number: number <= through), step


def _start_of_round(lines: Sequence[Line], budget: int) -> int:
    """Find the person's line that is being answered. It stays, if need be with every line cut short."""
    asked = next((at for at in reversed(range(len(lines))) if lines[at].cue is None), len(lines))
    count = len(lines) - asked
    return asked if count <= ROUND_LINES and count * 3 * SHORTEST_LINE < budget else len(lines)


def _only(view: View, found: Recollection, is_wanted: Callable[[int], bool]) -> Recollection:
    wanted = [message for message in found.messages if is_wanted(message.id)]
    return found if len(wanted) == len(found.messages) else view.script.recollection(wanted)


def _afresh(view: View, lines: Sequence[Line], budget: int) -> list[Line]:
    """Render lines as the start of a window. If they are still too long, the longest are cut to fit."""
    script = view.script
    fresh: list[Line] = []
    for at, line in enumerate(lines):
        reads_the_same = at and fresh[-1].language == lines[at - 1].language
        fresh.append(
            replace(line, recalled=NOTHING_RECALLED) if reads_the_same else script.line(line.message, fresh)
        )
    while fresh and window.size(fresh) > budget + FRAME_TOKENS and script.longest > SHORTEST_LINE:
        longest = min(script.longest, max(line.tokens for line in fresh))
        script = replace(script, longest=max(longest * 4 // 5, SHORTEST_LINE))
        fresh = script.lines((line.message for line in lines), {})
    return fresh


def _is_cut(line: Line) -> bool:
    return len(line.text) < len(line.message.text)


async def _private_sections(
    state: RoomState, view: View, lines: Sequence[Line], occasion: Occasion
) -> dict[str, str]:
    asked = next((line.message.text for line in reversed(lines[-ROUND_LINES:]) if line.cue is None), "")
    sections = {
        "lore": await _lore(state, view, lines),
        "private": defuse("\n".join(rules.private_notes(state.setup, view.reader, asked))),
    }
    if occasion.question and not state.setup.was_shared:
        sections["other rooms"] = (await recalling.from_other_rooms(state, view, occasion.question)).text
    if practice := state.setup.practice:
        from zadan.engine.practice.notes import note_for

        sections["practice"] = await note_for(state, practice, view.reader, occasion.reply)
    return {name: text for name, text in sections.items() if text}


async def _lore(state: RoomState, view: View, lines: Sequence[Line]) -> str:
    books = [book for book in (state.setup.cast.lore, view.reader.lore) if book]
    if not books:
        return ""
    from zadan.decisions.lore import triggered

    recent = [f"{line.message.author}: {line.message.text}" for line in lines[-LORE_LINES:]]
    budget, length = int(view.space * LORE_SHARE / len(books)), state.snapshot.position
    problems: list[str] = []

    def scan() -> list[str]:
        found = (triggered(book, recent, budget, length=length, report=problems.append) for book in books)
        return list(chain.from_iterable(found))

    entries = await asyncio.to_thread(scan)  # A book's first scan indexes it, and its patterns may be slow.
    for problem in problems:
        state.publish(Notice(problem))
    return view.script.quoted("\n".join([rules.LORE_HEADING, *entries])) if entries else ""
