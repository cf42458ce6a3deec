"""Furigana for Japanese, and romanisation for Korean."""

import re
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from zadan.decisions.practice import furigana
from zadan.decisions.practice.romanisation import romanise
from zadan.values.errors import InvalidInput, how_to_install
from zadan.values.practice import Ruby

_one_reader = threading.Lock()  # A tokenizer can't be used by two threads at once.


def readings(text: str, language: str) -> list[Ruby]:
    """Split `text` into stretches with their readings. The first call for Japanese loads a dictionary."""
    if language == "ko":
        runs = enumerate(re.split("([가-힣]+)", text))
        return [Ruby(run, romanise(run) if place % 2 else "") for place, run in runs if run]
    if language == "ja":
        with _one_reader:
            return furigana.rubies(list(_words(text)))
    raise InvalidInput("There are readings for Japanese and Korean only. /translate or /explain may help.")


def _words(text: str) -> Iterator[tuple[str, str]]:
    tokenizer = _tokenizer()
    for sentence in re.findall(r"[^。]{0,2000}。?", text):  # It refuses a long text.
        for word in tokenizer.tokenize(sentence):
            is_guess = word.is_oov() and len(word.surface()) > 1
            yield word.surface(), "" if is_guess else word.reading_form()


@cache
def _tokenizer() -> Any:
    try:
        from sudachipy import Dictionary

        return Dictionary().tokenizer()
    except ImportError as error:
        raise InvalidInput(f"Furigana needs a Japanese dictionary. {how_to_install('japanese')}") from error
