"""zadan's own files: JSON lines, and the whole room."""

from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from typing import Any

from msgspec import Struct, ValidationError, convert
from msgspec.structs import replace

from zadan.formats.transcripts import fields
from zadan.formats.transcripts.portable import portable
from zadan.formats.transcripts.source import Record, Source
from zadan.formats.transcripts.times import read_time
from zadan.formats.transcripts.writing import ROOM_FILE_VERSION
from zadan.values.cast import OWNER
from zadan.values.errors import InvalidInput
from zadan.values.messages import Message, Usage
from zadan.values.room import Setup
from zadan.values.transcript import Entry, Summary, Transcript

LARGEST_ID = 2**48

_AUTHOR = ("author", "speaker", "name", "role")
_TEXT = ("text", "content", "message")
_TIME = ("at", "timestamp", "time", "date")


class _Header(Struct):
    name: str
    setup: Setup
    summaries: tuple[Summary, ...] = ()


def is_line(record: dict[str, Any]) -> bool:
    record = _plain_keys(record)
    return _first(record, _AUTHOR) is not None and _first(record, _TEXT) is not None


def read_lines(records: Iterable[Record], source: Source, zone: tzinfo) -> Iterator[Entry]:
    """Read lines in the order in which they stand, whatever their ids say."""
    count = 0
    for line, record in records:
        record = _plain_keys(record)
        at = _time(record, line, source, zone)
        try:
            message = _message(record, count + 1, count or None, at)
        except InvalidInput as error:
            source.skip(line, error)
        else:
            count += 1
            yield Entry(message)


def read_room(first: dict[str, Any], records: Iterable[Record], source: Source, zone: tzinfo) -> Transcript:
    if first["zadan"] != ROOM_FILE_VERSION:
        raise InvalidInput(f"{source.name} is from a newer zadan, or has lost its first line. Check both.")
    try:
        header: _Header = fields.converted(first, _Header)
        setup = portable(header.setup, source.note)
    except InvalidInput as error:
        raise InvalidInput(f"{source.name}, line 1: {error}. Export the room again.") from error
    summaries = tuple(_storable(each) for each in header.summaries if _is_in_range(each))
    return Transcript(header.name, _tree(records, source, zone), setup, summaries)


def _tree(records: Iterable[Record], source: Source, zone: tzinfo) -> Iterator[Entry]:
    last, is_whole = 0, False
    for line, record in records:
        if is_whole := record.get("zadan") == "end":
            continue
        at = _time(record, line, source, zone)
        try:
            message = _whole_message(record, at)
            if not last < message.id < LARGEST_ID:
                raise InvalidInput("its id is out of order")
        except InvalidInput as error:
            source.skip(line, error)
        else:
            last = message.id
            yield Entry(message, record.get("current") is not False)
    if not is_whole:
        raise InvalidInput(f"{source.name} is cut short. Copy or export it again.")


def _whole_message(record: dict[str, Any], at: datetime) -> Message:
    try:
        number, parent = convert(
            [record.get("id"), record.get("parent")], tuple[int, int | None], strict=False
        )
    except ValidationError:
        raise InvalidInput("its id or its parent's is not a whole number") from None
    recalled, usage = fields.items(record.get("recalled")), fields.table(record.get("usage"))
    counts = [usage.get(name) for name in Usage.__struct_fields__]
    return replace(
        _message(record, number, parent, at),
        backlog=fields.flag(record.get("backlog")),
        recalled=tuple(each for each in recalled[:1000] if type(each) is int and 0 < each < number),
        reason=fields.text(record.get("reason") or ""),
        usage=Usage(*counts) if all(type(n) is int and 0 <= n < 2**31 for n in counts) else None,  # type: ignore[arg-type]
    )


def _message(record: dict[str, Any], number: int, parent: int | None, at: datetime) -> Message:
    author, audience = fields.name(_first(record, _AUTHOR)), fields.audience(record.get("audience"))
    whisper, status = record.get("whisper"), record.get("status")
    if audience is None and fields.flag(whisper):  # It may name its listener, as `zadan say` does.
        is_name = isinstance(whisper, str) and whisper.strip().lower() not in ("true", "yes", "1")
        audience = fields.audience(whisper if is_name or isinstance(whisper, list) else [])
    is_person = str(record.get("role")).lower() == "user" or fields.flag(record.get("is_user"))
    return Message(
        id=number,
        parent=parent,
        author=author,
        author_id=OWNER if is_person else fields.name(record.get("author_id") or author),
        text=fields.text(_first(record, _TEXT)),
        at=at,
        status=status if status in ("interrupted", "failed") else "complete",
        audience=audience,
        whisper=audience is not None if whisper is None else fields.flag(whisper),
        backlog=True,
        pictures=fields.pictures(record.get("pictures")),
        tools=fields.tools(record.get("tools")),
    )


def _time(record: dict[str, Any], line: int, source: Source, zone: tzinfo) -> datetime:
    try:
        return read_time(_first(record, _TIME), zone)
    except InvalidInput as error:  # Other lines of the file would be misdated in the same way.
        raise InvalidInput(f"{source.name}, line {line}: {error}") from error


def _is_in_range(summary: Summary) -> bool:
    step = summary.step
    return all(0 <= number < LARGEST_ID for number in (step.through, step.made_at, step.summarised))


def _storable(summary: Summary) -> Summary:
    step = replace(summary.step, summary=fields.text(summary.step.summary))
    return Summary(fields.text(summary.reader), fields.text(summary.track), step)


def _plain_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}


def _first(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)
