"""Running summaries. One is written just before the window is full, so the step costs a single re-read."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions.languages import language_name, script_language
from zadan.decisions.prompting import layout, rules, window
from zadan.decisions.prompting.script import NOTHING_RECALLED, Line
from zadan.decisions.sharing import hushed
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
MOST_AT_ONCE = 8  # Requests for one summary after one round, while it catches up.
LONGEST_REST = 16  # Rounds between tries, while summaries keep failing.


class _Job(Struct, frozen=True):
    """Two characters with equal jobs witnessed the same, and can read one summary."""

    model: Model
    request: Request
    previous: Step
    sources: tuple[int, ...]


class Summaries:
    """Writes summaries in the background, one at a time."""

    def __init__(self, state: RoomState) -> None:
        self._state = state
        self._task: asyncio.Task[None] | None = None
        self._failures = self._rest = 0
        self._share = 1.0  # Of the window that one request holds. It falls if one is refused as too long.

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
        pressed = {character.id for character in crowded}
        try:
            for reader in self._state.setup.present:  # Those who only listen need their summaries too.
                await self._catch_up(reader, pressed)
            self._failures = 0
        except ZadanError as error:
            if isinstance(error, ContextOverflow):
                self._share = max(self._share / 2, 0.1)
            if not self._failures:
                self._state.publish(Notice(f"The summary will be tried again later. {error}"))
            self._rest = min(2**self._failures - 1, LONGEST_REST)
            self._failures += 1

    async def _catch_up(self, reader: Character, pressed: set[str]) -> None:
        for _ in range(MOST_AT_ONCE):
            view = await view_of(self._state, reader)
            if not (view.is_owed_summary or view.is_nearly_full or reader.id in pressed):
                return
            if not (served := await summarise_once(self._state, reader, share=self._share)):
                return
            pressed.difference_update(served)


async def summarise_once(
    state: RoomState, speaker: Character, *, share: float = 1.0, backlog: bool = False
) -> list[str]:
    """Bring a summary one request further, and return the ids of the characters who read it."""
    own, was_shared = await view_of(state, speaker), state.setup.was_shared
    job = await _job(state, own, share, backlog)
    if job is None:
        return []
    views = await in_step_with(state, own)
    readers = [
        each.reader.id for each in views if each is own or await _job(state, each, share, backlog) == job
    ]
    text = await asking.ask(state, job.model, job.request)
    if not text:
        raise ModelError(f"{job.model.spec} gave an empty summary. Try again, or use another model.")

    def commit(sql: Sql, room: Snapshot) -> list[str]:
        if room.setup.was_shared != was_shared:  # A first guest has come, and it may hold a whisper.
            return []
        return [each for each in readers if _commit(sql, room, each, job, text)]

    return await state.write(commit)


async def _job(state: RoomState, view: View, share: float, backlog: bool) -> _Job | None:
    space = view.space - count_tokens(view.summary) - INSTRUCTION_TOKENS
    script = replace(view.script, reader=None)  # No reader, so no tool results.
    if view.is_owed_summary or backlog:
        lines = script.lines(await state.read(view.unsummarised, backlog=backlog), {})
    else:
        # The same lines as in the chat's own prompt, so the model has already read them.
        budget = space + view.stretch(view.lines)
        start = window.first_kept(view.lines, space * window.KEPT_WITH_SUMMARY, budget, view.fewest)
        leaving = [line for line in view.lines[:start] if not line.message.backlog]
        recalled = {line.message.id: line.recalled for line in leaving}
        lines = script.lines((line.message for line in leaving), recalled)
    if not lines:
        return None
    taken = _oldest_within(lines, int((space + view.stretch(lines)) * share))
    sources = tuple(number for line in taken for number in (*line.recalled.ids, line.message.id))
    if state.setup.was_shared:  # Everybody's replies draw on the summary.
        taken = script.lines((hushed(line.message) for line in taken), {})
    model = state.model(view.reader.model)
    return _Job(model, _request(view, taken, state.window(model)), view.step, sources)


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
    made_at = room.last_id if last > current.through else current.made_at
    step = Step(through=max(last, current.through), made_at=made_at, summary=text, summarised=last)
    steps.save(sql, room.id, reader, "", step)
    return True
