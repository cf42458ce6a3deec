"""Finding a lorebook's keys in a line, at a cost that does not grow with the number of keys."""

import math
import re
import time
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from zadan.values.lore import LoreEntry

if TYPE_CHECKING:
    from regex import Pattern

MAX_KEY_LENGTH = 500
MAX_PATTERNS = 1000
MAX_UNROLLED_LENGTH = 1000
MAX_TIMEOUTS = 3
PATTERN_SECONDS = 0.1

# A word, in the scripts that put a space after one. Japanese has no spaces and Korean joins
# particles on, so their keys match anywhere, and their letters end a Latin word as a space does.
_WORD = "[0-9A-Za-z_À-ÖØ-öø-ԯḀ-ῼ]+"
_HEAD = 4
_REMEMBERED_TEXTS = 256


class Key(NamedTuple):
    kind: Literal["word", "phrase", "pattern"]
    text: str
    case_sensitive: bool


def parse_key(written: str, entry: LoreEntry) -> Key:
    if is_pattern(written):
        return Key("pattern", written, True)
    text = _normal(written, entry.case_sensitive)
    return Key(
        "word" if entry.whole_words and re.fullmatch(_WORD, text) else "phrase", text, entry.case_sensitive
    )


def is_pattern(key: str) -> bool:
    return key.startswith("/") and re.fullmatch("/.+/[gimsuy]*", key, re.DOTALL) is not None


def compile_pattern(key: str) -> Pattern[str] | None:
    """Compile JavaScript's /pattern/flags, unless it is invalid or could exhaust memory."""
    import regex

    source, _, letters = key[1:].rpartition("/")
    if len(key) > MAX_KEY_LENGTH or _unrolled_length(source) > MAX_UNROLLED_LENGTH:
        return None
    if re.search(r"(?<!\\)(?:\\\\)*\(\?[^:=!<]", source):  # JavaScript has no recursion or inline flags.
        return None
    flags = sum(getattr(regex, letter.upper()) for letter in "ims" if letter in letters)
    if source.isascii() and not re.search(r"\\[pPu]", source):
        flags |= regex.ASCII  # As in JavaScript, \b then falls between a name and a Japanese particle.
    try:
        return regex.compile(source.replace("\\k<", "\\g<").replace("[^]", r"[\s\S]"), flags)
    except regex.error, RecursionError, ValueError:
        return None


def _unrolled_length(source: str) -> int:
    """Bound a compiled pattern's size: `regex` copies whatever must repeat, and nested copies multiply."""
    letters = sum(map(int, re.findall(r"(?<![)}])(?<!\\u)\{(\d+)", source)))
    groups = re.findall(r"[)}](?:\{(\d+)|\+)", source)
    return (len(source) + letters) * math.prod(int(count or 1) + 1 for count in groups)


class KeyFinder:
    """Scans each text once: a line stays among the recent ones for many replies."""

    def __init__(self, keys: Iterable[Key]) -> None:
        plain: dict[bool, list[Key]] = defaultdict(list)
        self._patterns: dict[Key, Pattern[str]] = {}
        for key in keys:
            if key.kind != "pattern":
                plain[key.case_sensitive].append(key)
            elif len(self._patterns) < MAX_PATTERNS and (pattern := compile_pattern(key.text)):
                self._patterns[key] = pattern
        self._plain = {case_sensitive: _PlainKeys(each) for case_sensitive, each in plain.items()}
        self._found: dict[str, frozenset[Key]] = {}
        self._timeouts = 0

    def find(self, text: str, deadline: float, report: Callable[[str], None]) -> frozenset[Key]:
        if (known := self._found.get(text)) is not None:
            return known
        plain = (key for case, keys in self._plain.items() for key in keys.find(_normal(text, case)))
        found = frozenset((*plain, *self._find_patterns(text, deadline, report)))
        if len(self._found) >= _REMEMBERED_TEXTS:
            self._found.clear()
        if time.thread_time() < deadline:  # Otherwise some patterns were not tried.
            self._found[text] = found
        return found

    def _find_patterns(self, text: str, deadline: float, report: Callable[[str], None]) -> Iterator[Key]:
        for key, pattern in list(self._patterns.items()):
            if time.thread_time() >= deadline or self._timeouts >= MAX_TIMEOUTS:
                return
            try:
                if pattern.search(text, timeout=PATTERN_SECONDS):
                    yield key
            except TimeoutError, MemoryError:
                self._patterns.pop(key, None)
                self._timeouts += 1
                off = "all of this lorebook's patterns are" if self._timeouts >= MAX_TIMEOUTS else "it is"
                report(f"The lore pattern {key.text[:60]!r} takes too long, so {off} off. Simplify it.")


class _PlainKeys:
    def __init__(self, keys: list[Key]) -> None:
        self._words = {key.text: key for key in keys if key.kind == "word"}
        self._phrases = {key.text: key for key in keys if key.kind == "phrase" and key.text}
        self._lengths: dict[str, set[int]] = defaultdict(set)  # Of the phrases that start with a head.
        for phrase in self._phrases:
            self._lengths[phrase[:_HEAD]].add(len(phrase))
        self._head_sizes = set(map(len, self._lengths))

    def find(self, text: str) -> Iterator[Key]:
        yield from (self._words[word] for word in self._words.keys() & re.findall(_WORD, text))
        for size in self._head_sizes:
            starts = [at for at in range(len(text) - size + 1) if text[at : at + size] in self._lengths]
            pieces = (
                text[at : at + length] for at in starts for length in self._lengths[text[at : at + size]]
            )
            yield from (self._phrases[piece] for piece in pieces if piece in self._phrases)


def _normal(text: str, case_sensitive: bool) -> str:
    text = unicodedata.normalize("NFKC", text)
    return text if case_sensitive else text.casefold()
