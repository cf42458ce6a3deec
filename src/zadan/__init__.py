"""zadan: a group chat with AI characters who know each other, answer each other, remember and use tools."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zadan.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # On first use, so that the command line pays only for what a command needs.
        public = importlib.import_module("zadan.public")
        if name == "__all__" or name in public.__all__:
            return getattr(public, name)
        raise AttributeError(f"module 'zadan' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
