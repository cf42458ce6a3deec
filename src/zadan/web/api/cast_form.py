"""The parts of a cast that a client may edit. All the rest, such as a card's lore, is kept as it is."""

import asyncio
import secrets
from typing import Annotated

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from zadan.formats.cards.pictures import picture_in, thumbnail
from zadan.formats.casts import checks
from zadan.values.cast import MAX_CHARACTERS, Cast, Character, Person, Policy
from zadan.values.errors import InvalidInput
from zadan.web.api.model_names import chosen_model, shown_name
from zadan.web.visit import Visit


class CharacterForm(Struct, kw_only=True, forbid_unknown_fields=True):
    id: str = ""  # Empty for a new character. One that keeps its id keeps its past.
    name: str
    persona: str = ""
    secret: str = ""
    instructions: str = ""
    greeting: str = ""
    aliases: tuple[str, ...] = ()
    color: str = ""
    avatar: str = ""  # An emoji, or a picture as a `data:` URL.
    model: str = ""
    tools: tuple[str, ...] = ()


class PersonForm(Struct, forbid_unknown_fields=True):
    name: str = ""
    about: str = ""


class CastForm(Struct, kw_only=True, forbid_unknown_fields=True):
    characters: Annotated[list[CharacterForm], Meta(min_length=1, max_length=MAX_CHARACTERS)]
    scene: str = ""
    user: PersonForm = field(default_factory=PersonForm)
    policy: Policy = "natural"
    handoffs: Annotated[int, Meta(ge=0, le=1000)] = 3


def form_of(cast: Cast) -> CastForm:
    return CastForm(
        characters=[_character_form(character) for character in cast.characters],
        scene=cast.scene,
        user=PersonForm(cast.user.name, cast.user.about),
        policy=cast.policy,
        handoffs=cast.handoffs,
    )


async def applied(visit: Visit, form: CastForm, old: Cast | None) -> Cast:
    known = {character.id: character for character in old.characters} if old else {}
    characters = [await _character(visit, each, known) for each in form.characters]
    user = old.user if old else visit.settings.user or Person()
    about = form.user.about if old else form.user.about or user.about
    user = replace(user, name=form.user.name.strip() or user.name, about=about)
    cast = replace(old, characters=characters, user=user) if old else Cast(characters, user)
    return replace(cast, scene=form.scene, policy=form.policy, handoffs=form.handoffs)


def _character_form(character: Character) -> CharacterForm:
    return CharacterForm(
        id=character.id,
        name=character.name,
        persona=character.persona,
        secret=character.secret or "",
        instructions=character.instructions,
        greeting=next(iter(character.greetings), ""),
        aliases=tuple(character.aliases),
        color=character.color or "",
        avatar=character.avatar or "",
        model=shown_name(character.model or ""),
        tools=tuple(tool for tool in character.tools if not _is_code(tool)),
    )


async def _character(visit: Visit, form: CharacterForm, known: dict[str, Character]) -> Character:
    old = known.get(form.id) or _newcomer(form.name, known)
    return replace(
        old,
        name=form.name,
        persona=form.persona,
        secret=form.secret.strip() or None,
        instructions=form.instructions,
        greetings=tuple(filter(str.strip, (form.greeting, *old.greetings[1:]))),
        aliases=checks.checked_aliases(form.aliases),
        color=checks.checked_color(form.color) if form.color else None,
        avatar=old.avatar if form.avatar == old.avatar else await _avatar(form.avatar.strip()),
        model=await chosen_model(visit, form.model, old.model) if form.model.strip() else None,
        tools=(*map(checks.checked_tool, form.tools), *filter(_is_code, old.tools)),
    )


def _newcomer(name: str, known: dict[str, Character]) -> Character:
    """An id starts as the name, which a renamed character may still have as its own id."""
    new = Character(name)
    return replace(new, id=f"{new.id}-{secrets.token_hex(3)}") if new.id in known else new


async def _avatar(given: str) -> str | None:
    if not given.startswith("data:"):
        return checks.checked_emoji(given) or None
    if small := await asyncio.to_thread(lambda: thumbnail(picture_in(given))):
        return small
    raise InvalidInput("That picture can't be read. Use a PNG, JPEG, WebP or GIF of up to 25 megapixels.")


def _is_code(tool: str) -> bool:
    return ":" in tool
