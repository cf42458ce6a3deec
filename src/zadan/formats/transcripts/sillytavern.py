"""SillyTavern's chat logs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from typing import Any

from msgspec.structs import replace

from zadan.formats.transcripts import fields
from zadan.formats.transcripts.source import Record, Source
from zadan.formats.transcripts.times import read_time
from zadan.values.cast import MAX_NAME_LENGTH, OWNER
from zadan.values.errors import InvalidInput
from zadan.values.messages import Message
from zadan.values.transcript import NARRATOR, UNDATED, Entry


def is_header(record: dict[str, Any]) -> bool:
    return "mes" not in record and not record.keys().isdisjoint(("user_name", "chat_metadata"))


class Log:
    def __init__(self, source: Source, zone: tzinfo) -> None:
        self._source, self._zone = source, zone
        self._cards: dict[str, dict[str, int]] = defaultdict(dict)  # The card files seen under each name.

    def entries(self, records: Iterable[Record]) -> Iterator[Entry]:
        count, parent = 0, None
        for line, record in records:
            if is_header(record):
                continue
            try:
                swipes = self._swipes(record, self._message(record, parent))
            except InvalidInput as error:
                self._source.skip(line, error)
                continue
            for message, is_shown in swipes:
                count += 1
                parent = count if is_shown else parent
                yield Entry(replace(message, id=count), is_shown)

    def _message(self, record: dict[str, Any], parent: int | None) -> Message:
        extra = fields.table(record.get("extra"))
        own, is_hidden = fields.table(extra.get("zadan")), fields.flag(record.get("is_system"))
        author_id, author = self._author(record, extra, is_hidden)
        whisper = fields.flag(own.get("whisper"))
        audience = fields.audience(own.get("audience"))
        if is_hidden and not (whisper and audience is not None):
            audience = frozenset([OWNER])
        elif audience is not None:
            audience |= {author_id} if audience else {OWNER}
        return Message(
            id=0,
            parent=parent,
            author=author,
            author_id=author_id,
            text=_text(record.get("mes")),
            at=self._time(record.get("send_date")),
            audience=audience,
            whisper=whisper or is_hidden,
            backlog=True,
        )

    def _author(self, record: dict[str, Any], extra: dict[str, Any], is_hidden: bool) -> tuple[str, str]:
        if fields.flag(record.get("is_user")):
            return OWNER, fields.name(record.get("name") or "User")
        if extra.get("type") == "narrator" or (is_hidden and extra.get("type")):
            return NARRATOR, fields.name(record.get("name") or "Narrator")
        name, card = fields.name(record.get("name")), record.get("original_avatar")
        if card and isinstance(card, str):  # Two cards may bear the same name.
            number = self._cards[name].setdefault(card, len(self._cards[name]) + 1)
            name = name if number == 1 else f"{name[: MAX_NAME_LENGTH - 8]} {number}"
        return name, name

    def _swipes(self, record: dict[str, Any], shown: Message) -> list[tuple[Message, bool]]:
        """List a reply's versions in their order. The one on show may have been edited since."""
        texts, details = fields.items(record.get("swipes")), fields.items(record.get("swipe_info"))
        texts = [_text(each or "") for each in texts]
        chosen = record.get("swipe_id")
        if shown.text in texts and (chosen, shown.text) not in list(enumerate(texts)):
            chosen = texts.index(shown.text)
        swipes = []
        for index, text in enumerate(texts):
            if index == chosen:
                swipes.append((shown, True))
            elif text:
                sent = fields.table(details[index]).get("send_date") if index < len(details) else None
                swipes.append((replace(shown, text=text, at=self._time(sent) if sent else shown.at), False))
        return swipes if chosen in range(len(texts)) else [*swipes, (shown, True)]

    def _time(self, value: object) -> datetime:
        try:
            return read_time(value, self._zone)
        except InvalidInput:  # A program wrote it, so there is nobody to ask for a better one.
            self._source.note("Some dates could not be read. Those lines have the time of the line before.")
            return UNDATED


def _text(value: object) -> str:
    return fields.text(value.get("message") if isinstance(value, dict) else value)  # Chub wraps it.
