"""Where zadan keeps things. `ZADAN_HOME` replaces all of the platform's folders."""

import os
from pathlib import Path


def data_folder() -> Path:
    return _folder("user_data_path")


def settings_folder() -> Path:
    return _folder("user_config_path")


def _folder(kind: str) -> Path:
    if home := os.environ.get("ZADAN_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return Path(getattr(platformdirs, kind)("zadan", appauthor=False))
