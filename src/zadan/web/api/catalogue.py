"""What there is to choose from: casts, models and commands."""

import asyncio

from msgspec import Struct

from zadan.commands import COMMANDS
from zadan.engine import acting
from zadan.formats.casts import BUILT_IN
from zadan.models import list_models, providers
from zadan.models.local import installed, is_ready
from zadan.values.cast import Cast
from zadan.web.api.model_names import EMBEDDED, servers_choice, shown_name
from zadan.web.api.room_views import Face, face_of
from zadan.web.visit import Visit


class CastCard(Struct):
    name: str
    title: str
    scene: str
    language: str | None
    characters: list[Face]
    built_in: bool


class ModelChoice(Struct):
    name: str
    ready: bool
    needs: str | None = None  # "download", or the environment variable that lacks a key.


class Models(Struct):
    default: str
    choices: list[ModelChoice]
    providers: list[str]  # Those that can be asked for their models.


class CommandHelp(Struct):
    name: str
    usage: str
    help: str
    completes: str
    words: tuple[str, ...]


async def casts(visit: Visit) -> list[CastCard]:
    """List the casts that a new room can have."""
    gallery = visit.site.gallery
    return [_card(name, await gallery.cast(name)) for name in gallery.names]


async def models(visit: Visit) -> Models:
    """List models, and what each lacks before it can answer."""
    if acting.account():
        only = shown_name(servers_choice(visit))
        return Models(only, [ModelChoice(only, ready=True)], [])
    return await asyncio.to_thread(_models, visit)


async def models_of_provider(visit: Visit, provider: str) -> list[str]:
    """Ask a provider for its chat models."""
    acting.require_free_choice_of_model()
    return [f"{provider}:{name}" for name in await list_models(provider, visit.settings)]


async def commands() -> list[CommandHelp]:
    """List the slash commands."""
    return [CommandHelp(each.name, each.usage, each.help, each.completes, each.words) for each in COMMANDS]


def _card(name: str, cast: Cast) -> CastCard:
    faces = [face_of(character) for character in cast.characters]
    return CastCard(name, cast.title, cast.scene, cast.language, faces, name in BUILT_IN)


def _models(visit: Visit) -> Models:
    default, rows = servers_choice(visit), providers(visit.settings)
    lacking = {row.name: row.key_variable for row in rows if row.needs_key and not row.key_set}

    def choice(spec: str) -> ModelChoice:
        provider, _, name = spec.partition(":")
        needs = lacking.get(provider) if provider != "local" else None if is_ready(name) else "download"
        return ModelChoice(shown_name(spec), not needs, needs)

    specs = dict.fromkeys(
        [default, EMBEDDED, *installed(), *(row.suggested for row in rows if row.suggested)]
    )
    choices = sorted(map(choice, specs), key=lambda each: not (each.ready or each.needs == "download"))
    return Models(
        shown_name(default), choices, [row.name for row in rows if row.address and row.name not in lacking]
    )
