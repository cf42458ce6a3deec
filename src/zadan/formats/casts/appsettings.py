"""The `appsettings.json` of a C# console chat between a learner and its personas."""

import re
from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import asdict

from zadan.formats.casts.checks import checked_color, checked_count
from zadan.formats.document import plain_key
from zadan.formats.json_text import json_document
from zadan.values.cast import Cast, Character, Person
from zadan.values.errors import InvalidInput

MAX_TEXT_LENGTH = 100_000

# .NET's plain colour names are a terminal's bright ones, and its dark ones are the plain.
_CONSOLE_COLORS = {"gray": "white", "darkgray": "bright_black", "white": "bright_white"}
for _hue in ("red", "green", "yellow", "blue", "magenta", "cyan"):
    _CONSOLE_COLORS |= {_hue: f"bright_{_hue}", f"dark{_hue}": _hue}


class _Profile(Struct, frozen=True):
    name: str = ""
    full_name: str = ""
    gender: str = ""
    age: str = ""
    country: str = ""
    job: str = ""
    style: str = ""


class _Favorite(Struct, frozen=True):
    color: str = ""
    food: str = ""
    drink: str = ""
    flower: str = ""
    book: str = ""
    music: str = ""


class _Persona(Struct):
    system: str = ""
    list_size: Annotated[int, checked_count] = 5
    profile: _Profile = _Profile()
    favorite: _Favorite = _Favorite()


class _File(Struct):
    personas: tuple[_Persona, ...]
    user: str = ""


def read_appsettings(data: Any, name: object) -> Cast:
    document = json_document(data, name)
    file = document.read(_File)
    characters = []
    for index, persona in enumerate(file.personas):
        with document.at("Personas", index):
            characters.append(_character(persona, index + 1, len(file.personas)))
    with document.at():
        return Cast(characters, Person(about=file.user.strip()), policy="all")


def _character(persona: _Persona, number: int, cast_size: int) -> Character:
    profile = persona.profile
    name = profile.name.strip() or profile.full_name.strip() or f"Persona {number}"
    age = re.search(r"\d{1,9}", profile.age)
    return Character(
        name,
        _describe(name, profile, persona.favorite),
        instructions=_render(persona, name),
        age=int(age[0]) if age else None,
        color=_color(persona.favorite.color),
        # An exchange is the person's line and an answer from each persona.
        min_recent=persona.list_size * (1 + cast_size),
    )


def _describe(name: str, profile: _Profile, favorite: _Favorite) -> str:
    """Say in the third person what the others may know, since `System` speaks to its owner alone."""
    facts = {
        "Full name": profile.full_name,
        "Gender": profile.gender,
        "Age": profile.age,
        "Country": profile.country,
        "Job": profile.job,
        "Way of talking": profile.style,
    }
    sentences = [f"{label}: {value.strip()}." for label, value in facts.items() if value.strip()]
    if likes := [f"{kind}: {value.strip()}" for kind, value in asdict(favorite).items() if value.strip()]:
        sentences.append(f"{name}'s favourite {'; '.join(likes)}.")
    return " ".join(sentences)


def _render(persona: _Persona, name: str) -> str:
    # The person's own text is sent once for the whole cast, so `$USER` adds nothing here.
    fields = asdict(persona.profile) | asdict(persona.favorite) | {"name": name, "user": ""}
    values: dict[str, str] = {plain_key(key).upper(): value for key, value in fields.items()}
    pieces = re.split(rf"\$({'|'.join(values)})(?![A-Z])", persona.system)
    pieces[1::2] = [values[key] for key in pieces[1::2]]
    if sum(map(len, pieces)) > MAX_TEXT_LENGTH:
        raise InvalidInput(f"System comes to more than {MAX_TEXT_LENGTH:,} characters. Shorten it.")
    return "".join(pieces).strip()


def _color(favorite: str) -> str | None:
    try:
        return _CONSOLE_COLORS.get(plain_key(favorite)) or checked_color(favorite)
    except InvalidInput:
        return None  # A favourite colour need not be one that a terminal has.
