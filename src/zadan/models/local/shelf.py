"""What a model's name means, and which models are on disk. Nothing here touches the network."""

import os
import re
from hashlib import sha256
from pathlib import Path

import msgspec

from zadan.folders import data_folder

DEFAULT = "default"


class _Entry(msgspec.Struct, frozen=True):
    """Written last, so a model that has an entry is whole."""

    name: str
    path: str


def models_folder() -> Path:
    return Path(os.environ.get("ZADAN_MODELS") or data_folder() / "models").expanduser().absolute()


def prompts_folder(cache_key: str) -> Path:
    return data_folder().absolute() / "prompts" / digest(cache_key)


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


def stamp(*files: Path) -> str:
    """A short name that changes when any of the files does."""
    return digest([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def full_name(name: str) -> str:
    """One spelling for each model. A path becomes absolute, since a room may be reopened from anywhere."""
    name = re.sub(r"^(https://)?(huggingface|hf)\.co/|(?<=/)(blob|resolve)/main/", "", name.strip())
    if name.lower() in ("", DEFAULT):
        return DEFAULT
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    is_gguf_path = name.lower().endswith(".gguf") and name.count("/") < 2
    if name.startswith((".", "~")) or is_gguf_path or os.path.exists(path):  # noqa: PTH110 (never raises)
        return str(path.absolute())
    return name.rstrip("/")


def is_path(name: str) -> bool:
    return Path(name).is_absolute()


def find(name: str) -> Path | None:
    """The GGUF file for a full name, if it is ready to load."""
    if is_path(name) and Path(name).is_file():
        return Path(name)
    entry = _read(_entry_file(name))
    return Path(entry.path) if entry else None


def remember(name: str, path: Path) -> None:
    file = _entry_file(name)
    partial = file.with_suffix(f".{os.getpid()}.partial")
    partial.write_bytes(msgspec.json.encode(_Entry(name, str(path))))
    partial.replace(file)


def is_ready(name: str) -> bool:
    """Whether the model is on disk already, so that using it downloads and converts nothing."""
    return find(full_name(name)) is not None


def installed() -> list[str]:
    """The specs of the models that have been fetched and are still on disk."""
    entries = map(_read, models_folder().glob("*.json"))
    return sorted({f"local:{entry.name}" for entry in entries if entry})


def _entry_file(name: str) -> Path:
    if is_path(name):  # A folder whose weights have changed is another model.
        weights = [file for file in Path(name).glob("*") if file.suffix in (".gguf", ".safetensors")]
        name += stamp(*sorted(filter(Path.is_file, weights)))
    return models_folder() / f"{digest(name.lower())}.json"


def _read(file: Path) -> _Entry | None:
    try:
        entry = msgspec.json.decode(file.read_bytes(), type=_Entry)
    except OSError, msgspec.DecodeError:
        return None
    return entry if Path(entry.path).is_file() else None
