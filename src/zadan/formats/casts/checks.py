"""What a cast file's values may be. The file may be a stranger's, so it names things and declares none."""

import os
import re
from pathlib import Path

from zadan.formats.document import plain_key, suggestion
from zadan.values.cast import fold
from zadan.values.errors import InvalidInput
from zadan.values.memory import MemoryMode

MAX_ALIASES = 50

_HUES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_COLORS = {plain_key(name): name for hue in _HUES for name in (hue, f"bright_{hue}")} | {
    "gray": "bright_black",
    "grey": "bright_black",
    "brown": "#a0622d",
    "orange": "#e07b00",
    "pink": "#e75a9b",
    "purple": "#9b59d0",
    "teal": "#14958f",
}


def checked_color(color: str) -> str:
    key = plain_key(color)
    if re.fullmatch("#[0-9a-f]{6}", key):
        return key
    if re.fullmatch("#[0-9a-f]{3}", key):
        return "#" + "".join(digit * 2 for digit in key[1:])
    if key not in _COLORS:
        hint = suggestion(color, [*_HUES, "bright_red", "bright_blue", "orange", "pink", "purple", "#rrggbb"])
        raise InvalidInput(f"{color[:40]!r} is not a colour. {hint}")
    return _COLORS[key]


def checked_emoji(avatar: str) -> str:
    if len(avatar) > 16 or re.search(r"[\x00-\x1f\x7f-\x9f./\\:]", avatar):
        raise InvalidInput(f'{avatar[:40]!r} can\'t be an avatar. Use an emoji, such as "🎸".')
    return avatar


def checked_tool(name: str) -> str:
    if not re.fullmatch(r"[\w-]{1,100}", name):
        raise InvalidInput(
            f"{name[:60]!r} is not a tool's name. A cast only names its tools: "
            "declare this one in your settings, or pass it with --tool."
        )
    return name


def checked_label(label: str) -> str:
    """Allow what a voice, a language or a level is called, and no path or address."""
    if not re.fullmatch(r"\w[\w (),+-]{0,99}", label):
        raise InvalidInput(f"{label[:60]!r} is not a plain name. Use letters, digits, spaces and hyphens.")
    return label


def checked_memory(mode: str) -> str:
    MemoryMode.parse(mode := fold(mode).replace(" ", ""))
    return mode


def checked_aliases(aliases: tuple[str, ...]) -> tuple[str, ...]:
    if len(aliases) > MAX_ALIASES:
        raise InvalidInput(f"There are {len(aliases):,} aliases. Keep at most {MAX_ALIASES}.")
    return aliases


def checked_count(number: int) -> int:
    if not 0 <= number <= 10**9:
        raise InvalidInput(f"{number} is out of range. Use a whole number from 0 to a billion.")
    return number


def checked_model(spec: str, folder: Path | None) -> str:
    """Allow `provider:name`, and a model on disk only inside the cast's own `folder`."""
    provider, _, name = spec.strip().partition(":")
    if "".join(filter(str.isalnum, provider.lower())) == "local" and name:  # However it is punctuated.
        return f"local:{_local_model(name.strip(), folder)}"
    is_named = re.fullmatch(r"[\w-]{1,100}(:@?\w[\w.:/+-]{0,200})?", spec.strip())
    if not is_named or "//" in name or ".." in name:
        raise InvalidInput(
            f"{spec[:80]!r} is not a model that a cast may choose. Write provider:name, "
            "and declare a server's address under [endpoints] in your settings."
        )
    return spec.strip()


def _local_model(name: str, folder: Path | None) -> str:
    # os.path, unlike pathlib, takes a name that no file could have as "not there".
    exists = os.path.exists
    if folder and exists(folder / name):
        path = (folder / name).resolve()
        files = [path, *path.iterdir()] if path.is_dir() else [path]
        if all(file.resolve().is_relative_to(folder.resolve()) for file in files):
            return str(path)
    elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(?<!\.gguf)([:/]\w[\w.-]*)?", name) and not exists(name):
        return name
    raise InvalidInput(
        f"{name[:80]!r} is neither a Hugging Face repository nor a model in the cast's own folder. "
        "Move the model there, or choose it with --model."
    )
