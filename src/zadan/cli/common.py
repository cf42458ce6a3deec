"""What every command shares: printing text safely, reading standard input, and running a coroutine."""

import functools
import os
import re
import sys
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TextIO

import click

from zadan.files import MEGABYTE, decode
from zadan.values.errors import InvalidInput

MAX_INPUT_BYTES = 20 * MEGABYTE

# JSON escapes the first 32 by itself, and leaves these alone.
_HIDDEN = "\x7f-\x9f\u202a-\u202e\u2066-\u2069"
# A sequence that arrives in pieces loses only its first character, which leaves it harmless.
_CONTROL = re.compile(
    rf"\x1b\[[0-?]{{0,40}}[@-~]|\x1b\][^\x07\x1b\n]{{0,500}}(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f{_HIDDEN}]"
)


def printable(text: str) -> str:
    """Remove whatever a terminal would obey. Newlines and tabs stay."""
    return _CONTROL.sub("", text)


def printable_json(text: str) -> str:
    """Make JSON printable with nothing lost."""
    return re.sub(f"[{_HIDDEN}]", lambda match: f"\\u{ord(match[0]):04x}", text)


def as_json(value: object) -> str:
    import msgspec

    return printable_json(msgspec.json.encode(value, enc_hook=str).decode())


def out(text: str = "", end: str = "\n") -> None:
    try:
        _write(sys.stdout, text + end)
    except BrokenPipeError:
        raise  # click exits quietly.
    except OSError as error:
        # Python would otherwise try the same text again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.ClickException(f"Can't write the output: {error.strerror}. Send it elsewhere.") from error


def err(text: str) -> None:
    _write(sys.stderr, text + "\n")


def _write(stream: TextIO, text: str) -> None:
    print(printable(text), end="", file=stream, flush=True)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Line up columns by their width on screen."""
    from wcwidth import wcswidth

    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    padded = (
        [cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in cells
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)


def is_terminal(stream: TextIO | None) -> bool:
    """Say whether a person is watching, on something that can move its cursor."""
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def read_input() -> str:
    return input_text(sys.stdin.buffer.read(MAX_INPUT_BYTES + 1), "Standard input")


def input_text(data: bytes, name: str, first_line: int = 1) -> str:
    if len(data) > MAX_INPUT_BYTES:
        raise InvalidInput(f"{name} is over the limit of {MAX_INPUT_BYTES // MEGABYTE} MB. Split it up.")
    return decode(data, name, first_line)


def asynchronous[**P, T](command: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """Let a command be `async def`. Ctrl-C cancels it, and a number that it returns is the exit status."""

    @functools.wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        import asyncio

        return asyncio.run(command(*args, **kwargs))

    return run
