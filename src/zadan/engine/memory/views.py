"""Each character's window, kept rendered between replies so that a reply reads nothing back."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions.prompting import rules, window
from zadan.decisions.prompting.quoting import defuse
from zadan.decisions.prompting.script import NOTHING_RECALLED, Line, Recollection, Script
from zadan.decisions.tokens import count_tokens
from zadan.decisions.visibility import witnessed
from zadan.store import messages, steps
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import Cast, Character
from zadan.values.memory import MemoryMode, Step
from zadan.values.messages import Message

if TYPE_CHECKING:
    from zadan.decisions.prompting.templated import Templated

RECENT = 16
LONGEST_LINE = 0.7  # These are shares of what the system text leaves of the cap.
LONGEST_SUMMARY = 0.25
PASTE = 0.25
BUFFER = MemoryMode("buffer")


class Conditions(Struct, frozen=True, kw_only=True):
    """Everything but the room's own data that a character's window depends on."""

    mode: MemoryMode
    context: int | None
    window: int | None
    reply: int | None
    sees: bool
    zone: tzinfo


class View:
    """What one character has in front of it: the system text, a summary, and the lines since."""

    def __init__(self, sql: Sql, room: Snapshot, reader: Character, conditions: Conditions) -> None:
        self.reader, self.conditions = reader, conditions
        self.template = template = _template_of(reader, room.setup.cast)
        sections = rules.system_sections(room.setup, reader)
        if template:
            sections = template.system_sections(sections)
        self.system = defuse("\n\n".join(sections.values()))
        self.sections = {name: count_tokens(text) + 1 for name, text in sections.items()}
        context, reply = conditions.context, conditions.reply
        if template:
            self.sections["template"] = template.tokens
            reply = reply or template.form.sampling.max_tokens
        system_tokens = sum(self.sections.values())
        self.cap = window.prompt_cap(context, conditions.window, conditions.mode, reply, system_tokens)
        self.space = self.cap - system_tokens
        # Where the user set no cap, pasted text may use as much more as the model has.
        self.headroom = max(window.prompt_cap(context, conditions.window, BUFFER, reply, 0) - self.cap, 0)
        cast = room.setup.cast
        self.script = Script(
            cast=cast,
            reader=reader,
            zone=conditions.zone,
            longest=max(int((self.space + self.headroom) * LONGEST_LINE), 32),
            sees=conditions.sees,
            language=room.setup.practice.language if room.setup.practice else cast.language,
            names={each.id: each.name for each in cast.people}
            | {each.id: each.name for each in cast.characters},
        )
        if template:
            self.script = template.script(self.script)
        self.fewest = max(window.FEWEST_KEPT, *(each.min_recent for each in cast.characters))
        # With a larger cap, a buffer takes in again what a smaller one dropped.
        self.track = "" if conditions.mode.summarises else f"{conditions.mode.kind} {self.cap}"
        self.step = Step() if conditions.mode.size else steps.latest(sql, room, reader.id, self.track)
        self.summary = self.step.summary and self._framed(self.step.summary)
        self.lines = self._read_lines(sql, room)
        self.before = (self.lines[0].message.parent or 0) if self.lines else self.step.through
        self.is_owed_summary = conditions.mode.summarises and bool(self.unsummarised(sql, room.id, limit=1))

    def hear(self, message: Message) -> bool:
        """Take in a new or grown message. Say False if the view must be read again instead."""
        if not witnessed(self.reader.id, message.audience):
            return True
        if self.lines and self.lines[-1].message.id == message.id:
            self.lines.pop()
        self.lines.append(self.script.line(message, self.lines))
        # Recalled lines have to be fetched, and a listener who never speaks would grow for ever.
        return not message.recalled and len(self.lines) < self.space

    def stretch(self, lines: Sequence[Line]) -> int:
        """Give the tokens by which these lines may go over the usual cap."""
        if not self.headroom:
            return 0
        shortest = self.space * PASTE
        return min(sum(line.tokens for line in lines if line.tokens > shortest), self.headroom)

    @property
    def is_nearly_full(self) -> bool:
        size = window.size(self.lines) + count_tokens(self.summary) - self.stretch(self.lines)
        return self.conditions.mode.summarises and size > self.space * window.NEARLY_FULL

    def unsummarised(self, sql: Sql, room: int, *, backlog: bool = False, limit: int = 500) -> list[Message]:
        """Read the oldest messages that lie after the summary and before the window."""
        after = self.step.summarised
        if self.before <= after:
            return []
        return messages.between(sql, room, self.reader.id, after, self.before, backlog=backlog, limit=limit)

    def step_if_full(self) -> Step | None:
        """Give the step that would leave the window half empty, if it is now overflowing."""
        start = window.first_kept(self.lines, self.space * window.KEPT_WITHOUT, self.space, self.fewest)
        if window.size(self.lines) <= self.space or not start:
            return None
        return replace(self.step, through=self.lines[start - 1].message.id, made_at=self.lines[-1].message.id)

    def _framed(self, summary: str) -> str:
        longest = max(int(self.space * LONGEST_SUMMARY), 32)
        return self.script.quoted(f"{rules.SUMMARY_HEADING}\n{summary}", longest)

    def _read_lines(self, sql: Sql, room: Snapshot) -> list[Line]:
        heard = self._enough(messages.newest_first(sql, room.id, self.reader.id, self.step.through))
        recalled = {message.id: self._recalled(sql, room, message) for message in heard if message.recalled}
        return self.script.lines(reversed(heard), recalled)

    def _enough(self, newest_first: Iterable[Message]) -> list[Message]:
        """Read until the window overflows, so that whatever lies further back is stepped over."""
        taken, total, ordinary = [], 0, 0
        for message in newest_first:
            taken.append(message)
            tokens = min(count_tokens(message.text), self.script.longest // 2) + 1
            total += tokens
            ordinary += tokens if tokens < self.space * PASTE / 2 else 0
            overflows = ordinary > self.space or total > self.space + self.headroom
            if (overflows and len(taken) > 1) or len(taken) == self.conditions.mode.size:
                break
        return taken

    def _recalled(self, sql: Sql, room: Snapshot, reply: Message) -> Recollection:
        if reply.id <= self.step.made_at or self.conditions.mode.kind != "auto":
            return NOTHING_RECALLED
        return self.script.recollection(messages.among(sql, room.id, self.reader.id, reply.recalled))


def _template_of(reader: Character, cast: Cast) -> Templated | None:
    if reader.template is None:
        return None
    from zadan.decisions.prompting.templated import Templated

    return Templated(reader.template, cast, reader)


class Views:
    def __init__(self) -> None:
        self.by_reader: dict[str, View] = {}
        self.recent: list[Message] | None = None  # The end of the branch, for choosing speakers.

    def hear(self, message: Message) -> None:
        self.by_reader = {reader: view for reader, view in self.by_reader.items() if view.hear(message)}
        if self.recent is not None:
            self.recent = [*(each for each in self.recent[-RECENT:] if each.id != message.id), message]
