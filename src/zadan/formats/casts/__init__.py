"""Loading a cast from built-in names, cast files, persona files, cards, lorebooks and skills."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from zadan.files import MEGABYTE, check_size, decode, read_bytes, read_text
from zadan.formats.casts.group import Part, form_group
from zadan.values.cast import Cast, Person
from zadan.values.errors import InvalidInput

BUILT_IN: tuple[str, ...] = ("friends", "japanese", "korean", "advisers", "assistant")
DEFAULT_CAST = "friends"
MAX_FILE_SIZE = 64 * MEGABYTE

_FOLDER = Path(__file__).with_name("built_in")
# For a file whose ending says nothing. JSON may open with a byte order mark, or a comment.
_JSON_START = re.compile(rb"(\xef\xbb\xbf)?\s*[{/]")
_CHARACTER_TABLE = re.compile(rb"\[ *character|character *=", re.IGNORECASE)


def _ignore(note: str) -> None:
    pass


def load_cast(
    sources: Sequence[str | Path], *, user: Person | None = None, report: Callable[[str], None] = _ignore
) -> Cast:
    """Make one group of all the sources. `user` fills in what they don't say about the person."""
    return form_group([_read_source(source, report) for source in sources or [DEFAULT_CAST]], user, report)


def cast_from_bytes(
    name: str,
    data: bytes,
    *,
    joining: Cast | None = None,
    user: Person | None = None,
    report: Callable[[str], None] = _ignore,
) -> Cast:
    """Read an uploaded file, alone or as an addition to the cast that it is `joining`."""
    check_size(data, MAX_FILE_SIZE, name)
    part = _read_data(name, data, None, report)
    return form_group([joining, part], joining.user, report) if joining else form_group([part], user, report)


def assistant(system: str, *, user: Person | None = None) -> Cast:
    """The single plain assistant, with `system` in place of its own instructions and persona."""
    cast = load_cast(["assistant"], user=user)
    return replace(cast, characters=[replace(cast.characters[0], persona="", instructions=system)])


def starter() -> str:
    """A commented cast file to start from."""
    return read_text(_FOLDER / "starter.toml")


def _read_source(source: str | Path, report: Callable[[str], None]) -> Part:
    if isinstance(source, str) and source.lower() in BUILT_IN:
        source = _FOLDER / f"{source.lower()}.toml"
    path = Path(source)
    if path.parts[:1] == ("~",):
        path = path.expanduser()
    if path.name == str(source) and not path.suffix and not path.exists():
        from zadan.formats.document import suggestion

        raise InvalidInput(f"No cast or file is called {path.name!r}. {suggestion(path.name, BUILT_IN)}")
    if path.suffix.lower() in (".yaml", ".yml") or path.is_dir():
        from zadan.formats.skills import skill_character

        return Cast([skill_character(path, report)])
    return _read_data(str(path), read_bytes(path, MAX_FILE_SIZE), path.parent, report)


def _read_data(name: str, data: bytes, folder: Path | None, report: Callable[[str], None]) -> Part:
    if data.startswith((b"\x89PNG", b"PK", b"\xff\xd8", b"RIFF")):
        from zadan.formats.cards.containers import unpack_card

        return unpack_card(data, name, report)
    if name.lower().endswith(".json") or _JSON_START.match(data):
        return _read_json(decode(data, name), name, report)
    if not (name.lower().endswith(".toml") or _CHARACTER_TABLE.search(data)):
        raise InvalidInput(
            f"{name} is not a kind of cast that zadan reads. Use a cast file (.toml), "
            "or a card or a lorebook (.png, .json or .charx)."
        )
    from zadan.formats.casts.cast_file import read_cast_file

    return read_cast_file(decode(data, name), name, folder)


def _read_json(text: str, name: str, report: Callable[[str], None]) -> Part:
    from zadan.formats.json_text import parse_json

    data = parse_json(text, name)
    if isinstance(data, dict) and "personas" in map(str.lower, data):
        from zadan.formats.casts.appsettings import read_appsettings

        return read_appsettings(data, name)
    from zadan.formats.cards.containers import with_portrait
    from zadan.formats.cards.schema import Card, read_card_or_book

    part = read_card_or_book(data, name)
    return with_portrait(part, b"", report) if isinstance(part, Card) else part
