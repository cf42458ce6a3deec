"""The prompt of a character who brings its own template."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime

from msgspec.structs import asdict, replace

from zadan.decisions.ages import youngest_minor
from zadan.decisions.languages import language_name
from zadan.decisions.prompting import rules
from zadan.decisions.prompting.form import EXCERPT, HISTORY, LATER, LINE, Form
from zadan.decisions.prompting.labels import LabelledScript
from zadan.decisions.prompting.script import TURN_TOKENS, Line, Script
from zadan.decisions.templates.filled import Piece, as_prompt
from zadan.decisions.templates.functions import built_in
from zadan.decisions.templates.grammar import Call, Role, Variable
from zadan.decisions.tokens import clip, count_tokens
from zadan.values.cast import Cast, Character
from zadan.values.prompt import Prompt
from zadan.values.template import Template

AMONG_OTHERS = """\
You are {name}, whose lines start with "{label}". The other characters below take part too, each under \
their own name. Write only {name}'s next line."""

EXCERPT_TOKENS = 200
_ANY_MOMENT = datetime(2000, 9, 27, tzinfo=UTC)  # A Wednesday in September has the longest names.

Entry = tuple[str, Line | None]
"""A line of the history. A stage note has no `Line`."""


class Templated:
    def __init__(self, template: Template, cast: Cast, reader: Character) -> None:
        self.form = form = Form(template, cast.user.name, reader.name)
        self._cast, self._reader = cast, reader
        is_transcript = HISTORY in form.parts and not (form.has_roles and rules.is_solo(cast))
        self._cue = form.cue or (form.bot.opener.rstrip() if is_transcript else "")

    @property
    def tokens(self) -> int:
        """The size of the template itself, without the history and the line."""
        pieces = list(self._filled({}, _ANY_MOMENT))
        text = "".join(piece for piece in pieces if isinstance(piece, str)) + self._cue
        roles = sum(isinstance(piece, Role) for piece in pieces)
        return count_tokens(text) + roles * TURN_TOKENS + self.form.parts.count(EXCERPT) * EXCERPT_TOKENS

    def system_sections(self, usual: dict[str, str]) -> dict[str, str]:
        """Keep the room's own facts and safeguards, and leave the manner of talking to the template."""
        cast, label = self._cast, self.form.bot.opener.rstrip()
        own = [
            "" if rules.is_solo(cast) else AMONG_OTHERS.format(name=self._reader.name, label=label),
            f"Speak {language_name(cast.language)}." if cast.language else "",
            rules.ALWAYS,
            "" if (age := youngest_minor(cast)) is None else rules.MINOR.format(age=age),
        ]
        others = rules.personas([each for each in cast.characters if each.id != self._reader.id])
        sections = usual | {"rules": " ".join(filter(None, own)), "characters": others}
        return {name: text for name, text in sections.items() if text}

    def script(self, usual: Script) -> LabelledScript:
        labels = {self._cast.user.id: self.form.person, self._reader.id: self.form.bot}
        self._script = LabelledScript(**asdict(usual), labels=labels)
        return self._script

    def prompt(self, usual: Prompt, summary: str, lines: Sequence[Line], private: Collection[str]) -> Prompt:
        """Lay `lines` out in the template. The last of them is the one to be written."""
        now = lines[-1].message.at.astimezone(self._script.zone)
        before, line, later = self._around_the_line(self._entries(summary, lines))
        pieces = list(self._filled(self._gaps(before, line, later), now))
        # The cue comes last, because a model carries on from whatever it read last.
        tail = "\n".join([*private, self._cue]).strip() if private else ""
        if self._cue and not tail:
            ends_line = isinstance(pieces[-1], str) and pieces[-1].endswith("\n")
            pieces.append(self._cue if ends_line else f"\n{self._cue}")
        own = as_prompt(pieces)
        pictures = tuple(each for _, said in (*before, line, *later) if said for each in said.pictures)
        return replace(
            usual,
            system="\n\n".join(filter(None, [own.system, usual.system, lines[0].heading])),
            turns=(*own.turns[:-1], replace(own.turns[-1], pictures=pictures)),
            tail=tail,
            prefill="",
        )

    def _entries(self, summary: str, lines: Sequence[Line]) -> list[Entry]:
        entries: list[Entry] = [(summary, None)]
        asked = 1  # Recalled lines go before the question that they were recalled for.
        for line in lines:
            entries.insert(asked, (line.recalled.text, None))
            notes = ["" if line is lines[0] else line.heading, *self._script.tool_notes(line.message)]
            entries += [*((note, None) for note in notes), (line.text, line)]
            if line.cue is not None:
                asked = len(entries)
        return [entry for entry in entries[:-1] if entry[0]]

    def _around_the_line(self, entries: list[Entry]) -> tuple[list[Entry], Entry, list[Entry]]:
        """Split at the person's latest line, which other characters may have answered already."""
        person = self._cast.user.id
        places = [at for at, (_, line) in enumerate(entries) if line and line.message.author_id == person]
        at = places[-1] if places and LINE in self.form.parts else len(entries)
        before, (line, *later) = entries[:at], entries[at:] or [("…", None)]
        if HISTORY not in self.form.parts:
            return [], line, [entry for entry in later if entry[1] is None]
        return before, line, later

    def _gaps(self, before: list[Entry], line: Entry, later: list[Entry]) -> dict[Variable, list[Piece]]:
        said = self.form.person.unwrap(line[0])
        return {
            HISTORY: self._history(before),
            LINE: [said],
            EXCERPT: [clip(said, EXCERPT_TOKENS)],
            LATER: [f"\n{text}" for text, _ in later],
        }

    def _history(self, entries: list[Entry]) -> list[Piece]:
        """Write a transcript or, between `<message>` elements, messages."""
        earlier = self.form.parts[: self.form.parts.index(HISTORY)] if entries else []
        if [part for part in earlier if isinstance(part, Role)][-1:] != [Role()]:
            return ["\n".join(text for text, _ in entries)]
        pieces: list[Piece] = []
        for text, line in entries:
            if line and line.message.author_id == self._reader.id:
                pieces += Role("assistant"), self.form.bot.unwrap(text), Role()
            else:
                pieces.append(f"{self.form.person.unwrap(text) if rules.is_solo(self._cast) else text}\n")
        return pieces

    def _filled(self, gaps: dict[Variable, list[Piece]], now: datetime) -> Iterator[Piece]:
        for part in self.form.parts:
            match part:
                case Variable():
                    yield from gaps.get(part, ())
                case Call():
                    yield built_in(part, now)
                case str() | Role():
                    yield part
