"""The JSON records in a stranger's file, one at a time and within limits."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from zadan.files import MEGABYTE
from zadan.formats.archives import check_packing, check_paths
from zadan.formats.json_text import parse_json
from zadan.values.errors import InvalidInput
from zadan.values.transcript import Skipped

MAX_FILE_SIZE = 2048 * MEGABYTE
MAX_EXPANSION = 100
MAX_RECORD_SIZE = 64 * MEGABYTE
MAX_RECORD_VALUES = 1_000_000
MAX_LINES = 2_000_000
MAX_SKIPPED = 1000

Record = tuple[int, dict[str, Any]]
"""An object, and the line on which it starts."""

_CHUNK = 65536
_LIST_START = re.compile(r'\s*(\{\s*"conversations"\s*:\s*)?\[(?=\s*[{\[\]])')
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_decoder = json.JSONDecoder(strict=False)  # Unlike msgspec it reads half an emoji, which JavaScript writes.


class Source:
    """A file that is being imported, and what there is to tell the user about it."""

    def __init__(self, path: Path, name: str) -> None:
        self.name = name
        self.progress = 0.0  # The share that has been read.
        self.skipped: list[Skipped] = []
        self.notes: dict[str, None] = {}  # In order, and each once.
        self._path = path

    def note(self, text: str) -> None:
        self.notes[text] = None

    def skip(self, line: int, cause: object) -> None:
        self.skipped.append(Skipped(line, str(cause)))
        if len(self.skipped) > MAX_SKIPPED:
            raise self.unreadable(f"has over {MAX_SKIPPED:,} lines that can't be read")

    def unreadable(self, problem: str) -> InvalidInput:
        example = "".join(f" (line {first.line}: {first.cause})" for first in self.skipped[:1])
        return InvalidInput(
            f"{self.name} {problem}{example}. zadan imports its own exports, SillyTavern logs, ChatGPT "
            'exports, and UTF-8 lines such as {"author": "Mirel", "text": "Hello."}.'
        )

    def not_a_chat(self) -> InvalidInput:
        return InvalidInput(f"{self.name} looks like a character card. Use it with `zadan chat --cast FILE`.")

    def records(self) -> Iterator[Record]:
        try:
            size = self._path.stat().st_size
            with self._path.open("rb") as file:
                if file.peek().startswith(b"\x89PNG"):
                    raise self.not_a_chat()
                if file.peek().startswith(b"PK"):
                    yield from self._unzipped(file, size)
                else:  # An archive may be larger, since only its conversations are read.
                    self._check_size(size, size)
                    yield from self._read(file, 0, size)
        except OSError as error:
            raise InvalidInput(
                f"Can't read {self.name}: {error.strerror or error}. Check the path."
            ) from error
        except RecursionError:
            raise InvalidInput(
                f"{self.name} is nested too deeply. Check that it is the right file."
            ) from None

    def _unzipped(self, file: IO[bytes], packed: int) -> Iterator[Record]:
        try:
            with zipfile.ZipFile(file) as archive:
                members = self._conversation_files(archive)
                done, total = 0, sum(member.file_size for member in members)
                self._check_size(total, packed)  # zipfile reads no more than a member declares.
                for member in members:
                    with archive.open(member) as unpacked:
                        yield from self._read(unpacked, done, total)
                    done += member.file_size
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
            raise InvalidInput(f"{self.name} is a damaged archive ({error}). Download it again.") from error

    def _conversation_files(self, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
        pattern = r"(?:^|/)conversations(-\d+)?\.json$"
        members = [each for each in archive.infolist() if re.search(pattern, each.filename, re.IGNORECASE)]
        check_paths(archive, self.name)
        check_packing(members, self.name)
        if not members:
            raise (
                self.not_a_chat()
                if "card.json" in archive.namelist()
                else self.unreadable("holds no conversations.json")
            )
        return sorted(members, key=lambda member: member.filename)

    def _check_size(self, size: int, packed: int) -> None:
        if size > max(packed * MAX_EXPANSION, 10 * MEGABYTE):
            raise InvalidInput(f"{self.name} expands over {MAX_EXPANSION}-fold, so it is not a true export.")
        if size > MAX_FILE_SIZE:
            raise InvalidInput(
                f"{self.name} holds over {MAX_FILE_SIZE // MEGABYTE:,} MB. Import it in parts."
            )

    def _read(self, file: IO[bytes], done: int, total: int) -> Iterator[Record]:
        with io.TextIOWrapper(file, "utf-8-sig", errors="surrogateescape") as text:
            start = text.read(_CHUNK)
            text.seek(0)
            is_document = _LIST_START.match(start) or re.match(r'\s*\{[ \t]*\n\s*"', start)
            for line, value in self._values(text) if is_document else self._lines(text):
                self.progress = (done + file.tell()) / max(total, 1)
                if isinstance(value, dict):
                    yield line, value
                else:
                    self.skip(line, "it is not a JSON object")

    def _lines(self, text: IO[str]) -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_SIZE + 1), ""), 1):
            self._check_record(number, line)
            if number > MAX_LINES:
                raise InvalidInput(f"{self.name} has over {MAX_LINES:,} lines. Import it in parts.")
            if line := line.lstrip("\ufeff").strip().removesuffix(","):
                try:
                    yield number, _decode(line)
                except ValueError as error:
                    self.skip(number, _cause(error))

    def _values(self, text: IO[str]) -> Iterator[tuple[int, Any]]:
        """Read the items of a list, or one object after another, holding little more than one."""
        held, line = text.read(_CHUNK), 1
        opening = _LIST_START.match(held)
        position = counted = opening.end() if opening else 0
        line += held.count("\n", 0, position)
        while True:
            position = _BETWEEN.match(held, position).end()  # type: ignore[union-attr]
            line, counted = line + held.count("\n", counted, position), position
            if opening and held.startswith("]", position):
                return
            try:
                value, position = _decoder.raw_decode(held, position)
                held[counted:position].encode()
            except ValueError as error:
                # Doubling what is held keeps the retries linear.
                more = "" if isinstance(error, UnicodeError) else text.read(max(len(held) - counted, _CHUNK))
                if not (more or opening or held[counted:]):
                    return
                if not more:
                    line += held.count("\n", counted, getattr(error, "pos", counted))
                    raise InvalidInput(
                        f"{self.name}, line {line}: {_cause(error)}. Export it again."
                    ) from None
                held, position, counted = held[counted:] + more, 0, 0
                self._check_record(line, held)
            else:
                yield line, value

    def _check_record(self, line: int, text: str) -> None:
        is_crowded = len(text) > MAX_RECORD_VALUES and sum(map(text.count, "[{,")) > MAX_RECORD_VALUES
        if is_crowded or len(text) > MAX_RECORD_SIZE:
            raise InvalidInput(
                f"{self.name}, line {line}: this record is damaged, or over the limit of "
                f"{MAX_RECORD_SIZE // MEGABYTE} MB or {MAX_RECORD_VALUES:,} values. Mend or remove it."
            )


def _decode(line: str) -> Any:
    line.encode()  # Bytes that were not UTF-8 fail here.
    try:
        return _decoder.decode(line)
    except ValueError:
        with suppress(InvalidInput):
            return parse_json(line, "")  # It forgives a typed line its trailing comma.
        raise


def _cause(error: ValueError) -> str:
    if isinstance(error, UnicodeError):
        return "it is not UTF-8 text"
    return f"it is not valid JSON ({str(getattr(error, 'msg', 'Number too long')).removesuffix(' at')})"
