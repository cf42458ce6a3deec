"""Files in and out."""

import asyncio
import re
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response

from zadan.engine import acting
from zadan.features import presence, transfer
from zadan.files import MEGABYTE
from zadan.formats.casts import MAX_FILE_SIZE, cast_from_bytes
from zadan.web import responses
from zadan.web.api.model_names import servers_choice
from zadan.web.api.rooms import name_for
from zadan.web.endpoint import read_chunks
from zadan.web.registry import OpenRoom
from zadan.web.visit import Visit

MAX_UPLOAD = 256 * MEGABYTE
SKIPPED_LINES_NAMED = 5

_SUFFIXES = {"text": "txt", "sillytavern": "jsonl", "zadan": "zadan.jsonl"}
_CAST_KEY = re.compile(rb'"(spec|first_mes|personality|char_name|entries|personas)"\s*:', re.IGNORECASE)


class Imported(Struct):
    rooms: list[str]
    notes: list[str]


async def export(room: OpenRoom, format: str = "md", private: bool = False) -> Response:
    """Export as text, md, html, jsonl, sillytavern or zadan. Only `private` or zadan holds whispers."""
    text = await transfer.export(room.room, format, private=private)
    name = f"{room.room.name}.{_SUFFIXES.get(format, format)}"
    return responses.download(text, name, "application/octet-stream")


async def import_file(
    request: Request, visit: Visit, name: Annotated[str, Meta(max_length=255)], into: str | None = None
) -> Imported:
    """Import a chat, card or cast as a new room. With `into`, a card, cast or lorebook joins that room."""
    name = PureWindowsPath(name).name or "file"
    with TemporaryDirectory() as folder:
        upload = Path(folder, "upload")
        with upload.open("w+b") as file:
            async for chunk in read_chunks(request, MAX_UPLOAD):
                await asyncio.to_thread(file.write, chunk)
        data = await asyncio.to_thread(_cast_in, upload, name)
        return await (
            _import_chat(visit, upload, name) if data is None else _import_cast(visit, data, name, into)
        )


def _cast_in(upload: Path, name: str) -> bytes | None:
    """Give the file's contents, unless it is a chat. Both kinds can be JSON."""
    if name.lower().endswith((".jsonl", ".ndjson", ".zip")):
        return None
    with upload.open("rb") as file:
        data = file.read(MAX_FILE_SIZE + 1)
    is_json = name.lower().endswith(".json") or re.match(rb"\W{0,9}\{", data)
    is_room = re.match(rb'\W{0,20}"zadan"', data)
    return None if is_room or (is_json and not _CAST_KEY.search(data)) else data


async def _import_chat(visit: Visit, upload: Path, name: str) -> Imported:
    model = servers_choice(visit) if visit.site.options.get("model") else None
    zone = visit.settings.timezone
    report = await transfer.import_file(visit.site.database, upload, name=name, model=model, timezone=zone)
    counts = f"Messages added: {report.imported:,}. Already here: {report.known:,}."
    skipped = [
        f"Line {each.line} was skipped: {each.cause}." for each in report.skipped[:SKIPPED_LINES_NAMED]
    ]
    if len(report.skipped) > SKIPPED_LINES_NAMED:
        skipped.append(f"{len(report.skipped):,} lines were skipped in all.")
    return Imported(list(report.rooms), [counts, *skipped, *report.notes])


async def _import_cast(visit: Visit, data: bytes, name: str, into: str | None) -> Imported:
    notes: list[str] = []
    if into is None:
        cast = await asyncio.to_thread(
            cast_from_bytes, name, data, user=visit.settings.user, report=notes.append
        )
        into = await visit.free_name(name_for(cast))
        await visit.create_room(into, cast)
    else:
        async with visit.room(into) as room:
            acting.require_host(room.state.snapshot)
            old = room.state.setup.cast
            cast = await asyncio.to_thread(cast_from_bytes, name, data, joining=old, report=notes.append)
            await presence.recast(room.room, cast)
    return Imported([into], notes)
