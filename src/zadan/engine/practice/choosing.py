"""Turning what the person or a cast asks for into the practice that a room remembers."""

import locale
import os

from zadan.decisions.practice.languages import DEFAULT_LEVEL, cefr_level, find_language, language_code
from zadan.engine import acting
from zadan.engine.options import PracticeOptions
from zadan.models import open_model
from zadan.values.cast import fold
from zadan.values.errors import InvalidInput
from zadan.values.room import Practice, Scene, Setup
from zadan.values.settings import Settings

OFF = "off"
_CASTS = {"ja": "japanese", "ko": "korean"}


def cast_for(practice: str) -> list[str]:
    """Name the built-in cast for a language. The default one speaks any other."""
    cast = _CASTS.get(find_language(practice) or "")
    return [cast] if cast else []


def chosen(setup: Setup, wanted: PracticeOptions, settings: Settings) -> Practice | None:
    """Lay `wanted` over the room's practice. This may read a file."""
    old = setup.practice
    name = wanted.get("practice") or (old and old.language)
    if not name:
        raise not_practising()
    if fold(name) == OFF:
        return None
    language = language_code(name)
    level = wanted.get("level") or (old and old.level) or setup.cast.level or DEFAULT_LEVEL
    native = wanted.get("native") or (old and old.native) or settings.native or _system_language()
    scene = wanted.get("scene") or (old and old.scene and old.scene.name)
    coach = wanted.get("coach_model")
    return Practice(
        language=language,
        level=cefr_level(level),
        native=language_code(native),
        scene=_scene(scene, language) if scene else None,
        coach=_coach(coach, settings) if coach else old.coach if old else None,
    )


def not_practising() -> InvalidInput:
    return InvalidInput(
        "This room isn't practising a language. Choose one with --practice LANGUAGE or /practice LANGUAGE."
    )


def _scene(name: str, language: str) -> Scene | None:
    from zadan.formats.scenes import scene_named

    return None if fold(name) == OFF else scene_named(name, language)


def _coach(spec: str, settings: Settings) -> str:
    if fold(spec) == OFF:
        return OFF
    acting.require_free_choice_of_model()
    return open_model(spec, settings).spec


def _system_language() -> str:
    names = [*map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")), locale.setlocale(locale.LC_CTYPE)]
    return next(filter(None, (find_language(name or "") for name in names)), "en")
