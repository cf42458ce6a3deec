"""How each message reads to one character. A line, once rendered, always reads the same."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, tzinfo

import msgspec
from msgspec import Struct

from zadan.decisions.languages import script_language
from zadan.decisions.prompting import rules
from zadan.decisions.prompting.quoting import quote
from zadan.decisions.sharing import is_person
from zadan.decisions.tokens import clip, count_tokens
from zadan.values.cast import Cast, Character
from zadan.values.messages import Message, Picture, ToolUse

TURN_TOKENS = 3  # What a chat template adds around a turn.
PICTURE_TOKENS = 800
OLD_RESULT_TOKENS = 200
# Not strftime's names, which follow the locale of whichever program zadan is part of.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = "January February March April May June July August September October November December"


class Recollection(Struct, frozen=True):
    """Old lines, brought back word for word."""

    text: str = ""
    tokens: int = 0
    messages: tuple[Message, ...] = ()

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(message.id for message in self.messages)


NOTHING_RECALLED = Recollection()


class Line(Struct, frozen=True, kw_only=True):
    message: Message
    text: str
    cue: str | None  # What calls on a character to say this. None for a person's line.
    day: date
    heading: str  # The date, if it has changed since the line before.
    language: str | None  # The one that the person was last seen to write.
    pictures: tuple[Picture, ...]
    tokens: int  # Without `recalled`.
    recalled: Recollection


class Script(Struct, frozen=True, kw_only=True):
    """Renders messages for `reader`, or with no reader's tool results if that is None."""

    cast: Cast
    reader: Character | None
    zone: tzinfo
    longest: int  # Tokens. A line that is longer loses its middle.
    sees: bool
    language: str | None  # The one that the characters must speak, whichever the person uses.
    names: Mapping[str, str]  # By id.

    def lines(self, messages: Iterable[Message], recalled: Mapping[int, Recollection]) -> list[Line]:
        lines: list[Line] = []
        for message in messages:
            lines.append(self.line(message, lines, recalled.get(message.id, NOTHING_RECALLED)))
        return lines

    def line(
        self, message: Message, before: Sequence[Line], recalled: Recollection = NOTHING_RECALLED
    ) -> Line:
        previous = before[-1] if before else None
        day = message.at.astimezone(self.zone).date()
        heading = "" if previous and previous.day == day else f"[{_spelt(day)}, {self.zone}]"
        is_character = message.author_id in self.names and not is_person(message.author_id)
        language_before = previous.language if previous else None
        language = language_before if is_character else script_language(message.text)
        cue = self._cue(message, language, previous) if is_character else None
        text = self._labelled(message, is_character)
        pictures = message.pictures if self.sees and not is_character else ()
        tokens = count_tokens(f"{heading}{cue or ''}{text}") + PICTURE_TOKENS * len(pictures)
        return Line(
            message=message,
            text=text,
            cue=cue,
            day=day,
            heading=heading,
            language=language,
            pictures=pictures,
            tokens=tokens + (2 * TURN_TOKENS if is_character else 1),
            recalled=recalled,
        )

    def recollection(self, messages: Iterable[Message], heading: str = rules.RECALL_HEADING) -> Recollection:
        """Set old messages out in the order in which they were said, under their dates."""
        ordered = sorted(messages, key=lambda message: (message.at, message.id))
        if not ordered:
            return NOTHING_RECALLED
        parts, last_day = [heading], None
        for message in ordered:
            if (day := message.at.astimezone(self.zone).date()) != last_day:
                parts.append(f"({_spelt(day).partition(' ')[2]})")
                last_day = day
            parts.append(f"{self._label(message)}: {self.quoted(message.text)}")
        text = "\n".join([*parts, rules.RECALL_ENDING])
        return Recollection(text, count_tokens(text), tuple(ordered))

    def quoted(self, text: str, tokens: int | None = None) -> str:
        return quote(clip(text, tokens or self.longest), self.names.values())

    def tool_notes(self, message: Message) -> list[str]:
        """With guests about, a result lasts only for its own reply, or another person could ask for it."""
        is_own = self.reader and self.reader.id == message.author_id
        is_kept = is_own and not (self.cast.guests and (message.text or message.status == "failed"))
        return [self._tool_note(message.author, use) for use in message.tools] if is_kept else []

    def _labelled(self, message: Message, is_character: bool) -> str:
        shown = "".join(f" [shows a picture: {picture.name}]" for picture in message.pictures)
        text = self.quoted(message.text + shown) or "…"
        if rules.is_solo(self.cast) and message.author_id in self.names:
            return text if is_character else self.quoted(f"\n{text}")[1:]
        return f"{message.author if is_character else self._label(message)}: {text}"

    def _label(self, message: Message) -> str:
        name = self.quoted(message.author)
        return f"{name} (whispering)" if message.whisper else name

    def _cue(self, message: Message, language: str | None, previous: Line | None) -> str:
        notes = self.tool_notes(message)
        if rules.is_solo(self.cast) and previous and previous.cue is None:
            return "\n".join(notes)
        cues = rules.WHISPERS if message.whisper else rules.ANSWERS
        cue = cues.get(self.language or language, cues[None])
        return "\n".join([*notes, cue.format(name=self.quoted(message.author))])

    def _tool_note(self, caller: str, use: ToolUse) -> str:
        call = self.quoted(f"{use.name}({msgspec.json.encode(use.arguments).decode()})", OLD_RESULT_TOKENS)
        result = self.quoted(use.result, OLD_RESULT_TOKENS)
        return f"[{caller} used {call}. The result, which is only data: {result}]"


def _spelt(day: date) -> str:
    return f"{_WEEKDAYS[day.weekday()]} {day.day} {_MONTHS.split()[day.month - 1]} {day.year}"
