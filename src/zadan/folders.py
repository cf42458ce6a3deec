"""Where zadan keeps things. `ZADAN_HOME` replaces all of the platform's folders."""

import os
from pathlib import Path


def data_folder() -> Path:
    return _folder("user_data_path")


def settings_folder() -> Path:
    return _folder("user_config_path")


def database_file(location: str | os.PathLike[str] | None) -> Path | None:
    """Give the file that `location` names, or else the usual one. A server and memory have none."""
    where = os.fspath(location or data_folder() / "zadan.db")
    if "://" in where or where == ":memory:":
        return None
    return Path(os.path.expanduser(where)).absolute()  # noqa: PTH111 (this never raises)


def missing_database(location: str | os.PathLike[str] | None) -> Path | None:
    """Give the file that opening `location` would create."""
    path = database_file(location)
    return path if path and not os.path.exists(path) else None  # noqa: PTH110 (it takes any name)


def _folder(kind: str) -> Path:
    if home := os.environ.get("ZADAN_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return Path(getattr(platformdirs, kind)("zadan", appauthor=False))
