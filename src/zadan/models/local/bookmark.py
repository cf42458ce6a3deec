"""Keeps the chat's place while the model does other work.

llama.cpp parks a prompt before it reads an unrelated one. But one that starts the same way, such as a
summary of the chat's first half, overwrites the rest.
"""

from contextlib import suppress
from os.path import commonprefix

from zadan.models.local.llama import Llama
from zadan.values.errors import ModelError

_QUICK_TO_READ = 300  # Characters.
_RELATED = 0.1  # llama.cpp's own threshold is a quarter of the tokens, and this is of the characters.


class Bookmark:
    def __init__(self, llama: Llama) -> None:
        self._llama = llama
        self._file = llama.scratch / "bookmark"
        self._chat = ""
        self._is_set = False

    def note(self, chat: str) -> None:
        self._chat = chat

    def guard_against(self, prompt: str) -> None:
        shared = len(commonprefix([self._chat, prompt]))  # noqa: RUF071 (these are not paths)
        if not self._is_set and _RELATED * len(self._chat) < shared < len(self._chat) - _QUICK_TO_READ:
            with suppress(OSError, ModelError):
                self._llama.save_slot(self._chat, self._file)
                self._is_set = True

    def go_back(self) -> None:
        if self._is_set:
            with suppress(ModelError):
                self._llama.restore_slot(self._file)
        self._file.unlink(missing_ok=True)
        self._chat, self._is_set = "", False
