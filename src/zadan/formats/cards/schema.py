"""The fields of a card, in every version, read into one shape."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import Annotated, Any

from msgspec import Struct

from zadan.formats.casts.checks import checked_aliases
from zadan.formats.json_text import json_document
from zadan.values.cast import checked_name
from zadan.values.errors import InvalidInput

PYGMALION = {
    "name": "char_name",
    "description": "char_persona",
    "first_mes": "char_greeting",
    "mes_example": "example_dialogue",
    "scenario": "world_scenario",
}


class _DepthPrompt(Struct, frozen=True):
    prompt: str = ""


class Own(Struct, frozen=True, omit_defaults=True):
    """What zadan knows of a character and a card has no field for."""

    aliases: Annotated[tuple[Annotated[str, checked_name], ...], checked_aliases] = ()
    age: int | None = None
    color: str | None = None
    avatar: str | None = None


class _Extensions(Struct, frozen=True):
    world: str = ""
    depth_prompt: _DepthPrompt = _DepthPrompt()
    zadan: Own = Own()


class CardFields(Struct, frozen=True):
    name: Annotated[str, checked_name]
    nickname: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    first_mes: str = ""
    mes_example: str = ""
    system_prompt: str = ""
    post_history_instructions: str = ""
    alternate_greetings: tuple[str, ...] = ()
    group_only_greetings: tuple[str, ...] = ()
    extensions: _Extensions = _Extensions()


class Card(Struct, frozen=True):
    file: str
    original: dict[str, Any]
    fields: CardFields
    avatar: str | None = None


class World(Struct, frozen=True):
    """A lorebook in a file of its own."""

    file: str
    book: dict[str, Any]

    @property
    def names(self) -> tuple[str, ...]:
        """What a card may call it: SillyTavern goes by the file's name."""
        stem = PurePath(self.file).stem
        return (stem, stem.partition(".")[0], str(self.book.get("name") or stem))


def body(original: dict[str, Any]) -> dict[str, Any]:
    """Return the table that holds the fields: `data` from V2 on, and the whole card before."""
    data = original.get("data")
    return data if isinstance(data, dict) else original


def standard_fields(original: dict[str, Any]) -> dict[str, Any]:
    """Return a card's fields under their V2 names."""
    # Some programs write an empty table as an empty list.
    fields = {name: value for name, value in body(original).items() if value is not None and value != []}
    for name, old_name in PYGMALION.items():
        if value := fields.get(name, original.get(name)) or fields.get(old_name):
            fields[name] = value
    return fields


def read_card_or_book(data: Any, file: str) -> Card | World:
    if isinstance(data, dict):
        if "entries" in body(data):
            return World(file, body(data))
        fields = standard_fields(data)
        if "spec" in data or len(fields.keys() & {*PYGMALION, "personality"}) > 1:
            return Card(file, data, json_document(fields, file).read(CardFields))
    raise InvalidInput(
        f"{file} is not a character card, a lorebook or a file of Personas. "
        "Export the character as a card, or write a cast file with `zadan cast new`."
    )


def if_valid(check: Callable[[str], str], value: str | None) -> str | None:
    """Drop a detail that can't be used, where it is no reason to refuse the whole card."""
    with suppress(InvalidInput):
        return check(value) if value else None
    return None
