"""The built-in scenes. Languages other than the three that they are written in use the English."""

import tomllib
from functools import cache
from pathlib import Path

from zadan.files import read_text
from zadan.values.cast import fold
from zadan.values.errors import InvalidInput
from zadan.values.room import Scene


@cache
def scenes_in(language: str) -> tuple[Scene, ...]:
    tables = tomllib.loads(read_text(Path(__file__).with_name("scenes.toml")))
    texts = {name: table.get(language, table["en"]) for name, table in tables.items()}
    return tuple(
        Scene(name=name, title=text["title"], setting=text["setting"], goals=tuple(text["goals"]))
        for name, text in texts.items()
    )


def scene_named(name: str, language: str) -> Scene:
    scenes = scenes_in(language)
    if scene := next((each for each in scenes if fold(name) in (each.name, fold(each.title))), None):
        return scene
    names = ", ".join(each.name for each in scenes)
    raise InvalidInput(f"There is no scene called {name[:40]!r}. Choose from {names}, or off.")
