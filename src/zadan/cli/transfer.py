"""`zadan log`, `zadan export` and `zadan import`."""

import asyncio
import io
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Any

import click

from zadan.cli.common import asynchronous, err, out, printable_json
from zadan.cli.notices import Notices
from zadan.cli.options import ROOM, cast_option, db_option, model_option
from zadan.cli.saving import TRANSCRIPT_ENDINGS, saving
from zadan.engine.room import AsyncRoom
from zadan.features.library import open_database
from zadan.features.transfer import FORMATS, export_to, import_file
from zadan.files import MEGABYTE
from zadan.formats.casts import load_cast
from zadan.settings import load_settings
from zadan.values.errors import InvalidInput
from zadan.values.events import Notice
from zadan.values.transcript import ImportReport

_OWN_VIEW = ("text", "jsonl", "zadan")
_JSON = ("jsonl", "sillytavern", "zadan")
_ENDINGS = TRANSCRIPT_ENDINGS | dict.fromkeys(["", ".zadan", ".json", ".jsonl"], "zadan")

_format_option = click.option("--format", type=click.Choice(FORMATS, case_sensitive=False))
_private_option = click.option(
    "--private/--public", default=None, help="Keep, or leave out, whispers and tools' results."
)


@click.command("log")
@click.argument("room", type=ROOM)
@_format_option
@_private_option
@db_option
@asynchronous
async def log(room: str, format: str | None, private: bool | None, db: str | None) -> None:
    """Print a room's transcript.

    As text, the default, and as jsonl it is your own view, whispers included. As md, html and
    sillytavern it is for sharing, and leaves them out.
    """
    format = format or "text"
    async with _written(room, format, format in _OWN_VIEW if private is None else private, db) as file:
        _print(file, format)


@click.command("export")
@click.argument("room", type=ROOM)
@click.argument("path", metavar="[FILE]", type=click.Path(path_type=Path), required=False)
@_format_option
@_private_option
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@db_option
@asynchronous
async def export(
    room: str, path: Path | None, format: str | None, private: bool | None, force: bool, db: str | None
) -> None:
    """Save a whole room, or a transcript to share.

    A FILE ending in .txt, .md or .html gets a transcript without whispers. One ending in .zadan gets
    the whole room, secrets included, for `zadan import`.
    """
    path = None if str(path) == "-" else path
    format = format or _ENDINGS.get(path.suffix.lower() if path else "")
    if format is None:  # Somebody who meant to share a transcript must not get the secrets.
        raise InvalidInput(f"{path} names no format. End it in .txt, .md, .html or .zadan, or give --format.")
    if path and os.path.lexists(path) and not force:
        raise InvalidInput(f"{path} exists. Choose another name, or replace it with --force.")
    private = format == "zadan" if private is None else private
    async with _written(room, format, private, db) as file:
        if path is None:
            return _print(file, format)
        with saving(path, replace=force, private=private) as saved:
            shutil.copyfileobj(file, saved)
    hidden = "secrets, whispers" if format == "zadan" else "whispers"
    return err(f"Saved {path}, {'with' if private else 'without'} {hidden} and tools' results.")


@click.command("import")
@click.argument("path", metavar="FILE", type=click.Path(readable=False))
@click.option("--room", type=ROOM, help="The room to add it to, or to create. By default, one for each chat.")
@cast_option
@click.option("--me", "person", metavar="NAME", help="The speaker who is you, if the file does not say.")
@model_option("The model that carries the chat on.")
@click.option("--timezone", metavar="ZONE", help="For the room, and for times that name no zone.")
@db_option
@asynchronous
async def import_(path: str, casts: tuple[str, ...], db: str | None, **options: Any) -> None:
    """Bring in chats from zadan, SillyTavern or ChatGPT.

    Importing a file again adds only what is new in it.
    """
    cast = await asyncio.to_thread(load_cast, casts, user=load_settings().user, report=err) if casts else None
    bar = Notices()
    try:
        async with open_database(db) as database:
            report = await import_file(database, path, cast=cast, progress=_progress(path, bar), **options)
    finally:
        bar.close()
    out(_outcome(report))
    for skipped in report.skipped:
        out(f"Skipped line {skipped.line}: {skipped.cause.removesuffix('.')}.")
    for note in report.notes:
        err(note)


@asynccontextmanager
async def _written(name: str, format: str, private: bool, db: str | None) -> AsyncIterator[IO[bytes]]:
    """Write a transcript aside first, so that a slow reader, such as a pager, holds nothing up."""
    if format == "zadan" and not private:
        raise InvalidInput("A whole room holds its secrets. To share a chat, use --format html or md.")
    with tempfile.SpooledTemporaryFile(8 * MEGABYTE) as file:
        async with AsyncRoom(name, db=db, create=False) as room:
            await export_to(file, room, format, private=private)
        file.seek(0)
        yield file


def _print(file: IO[bytes], format: str) -> None:
    while lines := file.readlines(io.DEFAULT_BUFFER_SIZE):
        text = b"".join(lines).decode()
        out(printable_json(text) if format in _JSON else text, end="")


def _progress(path: str, bar: Notices) -> Callable[[float], None] | None:
    size = Path(path).stat().st_size if os.path.isfile(path) else 0  # noqa: PTH113 (it takes any name)
    if size < MEGABYTE:
        return None
    return lambda share: bar(Notice(f"Importing {path}", kind="progress", done=int(share * size), total=size))


def _outcome(report: ImportReport) -> str:
    count = len(report.rooms)
    where = report.rooms[0] if count == 1 else f"{count:,} rooms, which `zadan rooms` lists"
    known = f" Already there: {report.known}." if report.known else ""
    aside = f", and {report.alternatives} on other branches" if report.alternatives else ""
    return f"Imported {report.imported} message{'s' * (report.imported != 1)} into {where}{aside}.{known}"
