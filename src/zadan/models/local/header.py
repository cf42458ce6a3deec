"""The metadata at the start of a GGUF file. `gguf.GGUFReader` takes seconds over a large vocabulary."""

import mmap
import struct
from pathlib import Path
from typing import Any

from zadan.values.errors import ModelError

_STRING, _ARRAY = 8, 9
_NUMBERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_LENGTH = struct.Struct("<Q")


def read_header(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data.read(4) != b"GGUF":
                raise ValueError
            _version, _tensors, count = _unpack(data, "IQQ")
            return {_string(data): _value(data, *_unpack(data, "I")) for _ in range(count)}
    except OSError as error:
        raise ModelError(f"Can't read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, KeyError, OverflowError, RecursionError, struct.error) as error:
        raise ModelError(f"{path} is not a whole GGUF file. Fetch it again, or choose another.") from error


def _value(data: mmap.mmap, kind: int) -> Any:
    if kind == _STRING:
        return _string(data)
    if kind != _ARRAY:
        return _unpack(data, _NUMBERS[kind])[0]
    kind, count = _unpack(data, "IQ")
    if kind in _NUMBERS:
        return _unpack(data, f"{count}{_NUMBERS[kind]}")
    return [_value(data, kind) for _ in range(count)]


def _string(data: mmap.mmap) -> str:
    return data.read(*_LENGTH.unpack(data.read(8))).decode(errors="replace")


def _unpack(data: mmap.mmap, layout: str) -> tuple[Any, ...]:
    return struct.unpack(f"<{layout}", data.read(struct.calcsize(f"<{layout}")))
