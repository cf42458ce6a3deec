"""Reading a user's file, with a size limit and errors that say what to do."""

import io
from collections.abc import Sized
from pathlib import Path

from zadan.values.errors import InvalidInput

MEGABYTE = 1024 * 1024


def check_size(content: Sized, limit: int, name: object) -> None:
    if len(content) > limit:
        raise InvalidInput(f"{name} is over the limit of {limit // MEGABYTE} MB. Use a smaller file.")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"Can't read {path}: {error.strerror}. Check the path.") from error
    check_size(data, limit, path)
    return data


def decode(data: bytes, name: object, first_line: int = 1) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + first_line
        raise InvalidInput(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error


def read_text(path: Path, limit: int = 10 * MEGABYTE) -> str:
    return decode(read_bytes(path, limit), path)
