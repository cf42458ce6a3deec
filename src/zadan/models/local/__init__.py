"""The embedded model: llama.cpp on this computer, with no key and no server to set up.

Downloading, converting and generating happen in child processes. So Ctrl-C always works, a crash in
native code is an ordinary error, and this process imports none of the heavy libraries.
"""

from zadan.models.local.model import LocalModel, erase_saved_prompts
from zadan.models.local.shelf import installed, is_ready
from zadan.values.model import Model

__all__ = ["erase_saved_prompts", "installed", "is_ready", "open_local"]


def open_local(name: str, *, threads: int | None = None) -> Model:
    """`name` is a Hugging Face repository, a GGUF file, a folder or "default". `prepare` fetches it."""
    return LocalModel(name, threads)
