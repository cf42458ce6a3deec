"""zadan's own cast file. The tables below are all that one may set."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from zadan.formats.casts import checks
from zadan.formats.document import Document
from zadan.formats.toml_text import toml_document
from zadan.values.cast import MAX_CHARACTERS, Cast, Character, Person, Policy, checked_name, fold
from zadan.values.errors import InvalidInput
from zadan.values.model import Sampling

Name = Annotated[str, checked_name]
Text = Annotated[str, str.strip]
Label = Annotated[str, checks.checked_label]
Count = Annotated[int, checks.checked_count]
Memory = Annotated[str, checks.checked_memory]
Color = Annotated[str, checks.checked_color]
Emoji = Annotated[str, checks.checked_emoji]


class _Character(Struct):
    name: Name
    persona: Text = ""
    aliases: Annotated[tuple[Name, ...], checks.checked_aliases] = ()
    secret: Text | None = None
    instructions: Text = ""
    greeting: tuple[Text, ...] = ()
    age: Count | None = None
    color: Color | None = None
    avatar: Emoji | None = None
    voice: Label | None = None
    model: str | None = None
    temperature: Annotated[float, lambda value: Sampling(temperature=value).temperature] | None = None
    top_p: Annotated[float, lambda value: Sampling(top_p=value).top_p] | None = None
    max_tokens: Annotated[Count, lambda value: Sampling(max_tokens=value).max_tokens] | None = None
    memory: Memory | None = None
    tools: tuple[Annotated[str, checks.checked_tool], ...] = ()
    id: Name = ""


class _User(Struct):
    name: Name | None = None
    about: Text | None = None
    age: Count | None = None


class _File(Struct):
    character: tuple[_Character, ...] = ()
    user: _User | None = None
    title: Text | None = None
    scene: Text | None = None
    language: Label | None = None
    policy: Policy | None = None
    handoffs: Count | None = None
    memory: Memory | None = None
    practice: Label | None = None
    level: Label | None = None


def read_cast_file(text: str, name: object, folder: Path | None) -> Cast:
    document = toml_document(text, name)
    file = document.read(_File)
    if not 0 < len(file.character) <= MAX_CHARACTERS:
        raise InvalidInput(
            f"{name} has {len(file.character)} characters. Give it 1 to {MAX_CHARACTERS}, "
            "each under a [[character]] line."
        )
    user = Person(**_given(file.user or _User()))
    characters = [_character(document, index, table, folder) for index, table in enumerate(file.character)]
    _refuse_twins(document, characters, user)
    return Cast(characters, user, **_given(replace(file, character=(), user=None)))


def _given(table: Struct) -> dict[str, Any]:
    return {key: value for key, value in asdict(table).items() if value is not None and value != ()}


def _character(document: Document, index: int, table: _Character, folder: Path | None) -> Character:
    values = _given(table)
    values["greetings"] = tuple(filter(None, values.pop("greeting", ())))
    if table.model is not None:
        with document.at("character", index, "model"):
            values["model"] = checks.checked_model(table.model, folder)
    return Character(**values)


def _refuse_twins(document: Document, characters: list[Character], user: Person) -> None:
    """`Cast` refuses them too, but can't say on which line."""
    names, ids = {fold(user.name)}, {user.id}
    for index, character in enumerate(characters):
        for position, name in enumerate(character.names):
            if fold(name) in names:
                with document.at("character", index, "aliases" if position else "name"):
                    raise InvalidInput(f"two members of the cast are called {name!r}. Rename one.")
        if character.id in ids:
            with document.at("character", index):
                raise InvalidInput(f"two members of the cast have the id {character.id!r}. Change one.")
        names.update(map(fold, character.names))
        ids.add(character.id)
