"""Running summaries. One is written just before the window is full, so the step costs a single re-read."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions.languages import language_name, script_language
from zadan.decisions.prompting import layout, rules, window
from zadan.decisions.prompting.script import NOTHING_RECALLED, Line
from zadan.decisions.tokens import count_tokens
from zadan.engine import asking
from zadan.engine.memory.reading import view_of
from zadan.engine.memory.stepping import in_step_with
from zadan.engine.memory.views import View
from zadan.engine.state import RoomState
from zadan.store import messages, steps
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import Character
from zadan.values.errors import ContextOverflow, ModelError, ZadanError
from zadan.values.events import Notice
from zadan.values.memory import Step
from zadan.values.model import Model, Request, Sampling
from zadan.values.prompt import Prompt

MOST_WORDS = 400
TOKENS_PER_WORD_OF_SUMMARY = 25
INSTRUCTION_TOKENS = 120
LONGEST_REST = 16  # Rounds between tries, while summaries keep failing.


class _Job(Struct, frozen=True):
    """Two characters with equal jobs witnessed the same, and can read one summary."""

    model: Model
    request: Request
    previous: Step
    sources: tuple[int, ...]
    leaves_more: bool


class Summaries:
    """Writes summaries in the background, one at a time."""

    def __init__(self, state: RoomState) -> None:
        self._state = state
        self._task: asyncio.Task[None] | None = None
        self._failures = self._rest = 0

    def start(self, crowded: Sequence[Character]) -> None:
        """Write whatever is due after a round. `crowded` are speakers whose prompts were nearly full."""
        self._rest -= 1
        if self._rest < 0 and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._write_due(crowded))

    async def settle(self, seconds: float) -> None:
        """Give a summary in progress this long. If it is cut off, a later round writes it."""
        if task := self._task:
            try:
                await asyncio.wait([task], timeout=seconds)
            finally:
                task.cancel()
                await asyncio.wait([task])

    async def _write_due(self, crowded: Sequence[Character]) -> None:
        state = self._state
        served: set[str] = set()
        try:
            for reader in state.setup.present:  # Those who only listen need their summaries too.
                if reader.id not in served and (
                    reader in crowded or (await view_of(state, reader)).wants_summary
                ):
                    served.update(await summarise_once(state, reader))
            self._failures = 0
        except ZadanError as error:
            if not self._failures:
                self._state.publish(Notice(f"The summary will be tried again later. {error}"))
            self._rest = min(2**self._failures - 1, LONGEST_REST)
            self._failures += 1


async def summarise_once(state: RoomState, speaker: Character, *, backlog: bool = False) -> list[str]:
    """Bring a summary one request further, and return the ids of the characters who read it."""
    own = await view_of(state, speaker)
    job = await _job(state, own, backlog)
    if job is None:
        return []
    views = await in_step_with(state, own)
    readers = [view.reader.id for view in views if view is own or await _job(state, view, backlog) == job]
    try:
        text = await asking.ask(state, job.model, job.request)
    except ContextOverflow as overflow:
        await asking.learn_window(state, job.model, job.request, overflow)
        raise
    if not text:
        raise ModelError(f"{job.model.spec} gave an empty summary. Try again, or use another model.")
    return await state.write(
        lambda sql, room: [each for each in readers if _commit(sql, room, each, job, text)]
    )


async def _job(state: RoomState, view: View, backlog: bool) -> _Job | None:
    step, space = view.step, view.space - count_tokens(view.summary) - INSTRUCTION_TOKENS
    script = replace(view.script, reader=None)  # No reader, so no tool results.
    older = []
    if step.owed or backlog:
        older = await state.read(
            messages.between, view.reader.id, step.summarised, step.through, backlog=backlog
        )
    if older:
        lines = script.lines(older, {})
    else:
        leaving = view.lines[
            : window.first_kept(view.lines, space * window.KEPT_WITH_SUMMARY, space, view.fewest)
        ]
        if backlog or all(line.message.backlog for line in leaving):
            return None
        # The same lines as in the chat's own prompt, so the model has already read them.
        lines = script.lines(
            (line.message for line in leaving), {each.message.id: each.recalled for each in leaving}
        )
    taken = _oldest_within(lines, space)
    leaves_more = bool(older) and (len(taken) < len(older) or len(older) == messages.STRETCH)
    sources = tuple(number for line in taken for number in (*line.recalled.ids, line.message.id))
    model = state.model(view.reader.model)
    return _Job(model, _request(view, taken, state.window(model)), step, sources, leaves_more)


def _oldest_within(lines: Sequence[Line], space: int) -> Sequence[Line]:
    for count, line in enumerate(lines):
        space -= line.tokens + line.recalled.tokens
        if count and space < 0:
            return lines[:count]
    return lines


def _request(view: View, lines: Sequence[Line], model_window: int | None) -> Request:
    code = view.script.cast.language or script_language(
        " ".join(line.message.text[:40] for line in lines[-10:])
    )
    words = min(max(view.space // TOKENS_PER_WORD_OF_SUMMARY, 30), MOST_WORDS)
    instruction = rules.SUMMARISE.format(
        language=language_name(code) if code else "the chat's language", words=words
    )
    closing = replace(lines[-1], cue=instruction, heading="", recalled=NOTHING_RECALLED)
    history = window.size(lines) + count_tokens(view.summary + instruction)
    prompt = Prompt(
        system=view.system,
        turns=layout.turns(view.summary, [*lines, closing]),
        sections=view.sections | {"history": history},
    )
    limit = window.reply_limit(100 + 3 * words, model_window, prompt.tokens)
    return Request(prompt, Sampling(max_tokens=limit), background=True)


def _commit(sql: Sql, room: Snapshot, reader: str, job: _Job, text: str) -> bool:
    """Store the summary, unless what it was made from has been edited, undone or erased meanwhile."""
    current, last = steps.latest(sql, room, reader, ""), job.sources[-1]
    if (current.summary, current.summarised) != (job.previous.summary, job.previous.summarised):
        return False
    if len(messages.among(sql, room.id, reader, set(job.sources))) < len(set(job.sources)):
        return False
    moves = last > current.through
    owed = (
        not moves and last < current.through and (job.leaves_more or current.through != job.previous.through)
    )
    made_at = room.last_id if moves else current.made_at
    step = Step(through=max(last, current.through), made_at=made_at, summary=text, summarised=last, owed=owed)
    steps.save(sql, room.id, reader, "", step)
    return True
