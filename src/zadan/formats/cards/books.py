"""Lorebooks, in a card's own shape and in SillyTavern's World Info shape."""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions.lore_keys import MAX_KEY_LENGTH, MAX_PATTERNS, compile_pattern, is_pattern
from zadan.formats.cards.macros import Macros
from zadan.formats.json_text import json_document
from zadan.values.errors import InvalidInput
from zadan.values.lore import Logic, Lorebook, LoreEntry

MAX_KEYS = 500_000

_LOGICS: tuple[Logic, ...] = get_args(Logic)  # In the order of SillyTavern's numbers.
_CARD_NAMES = {"key": "keys", "keysecondary": "secondary_keys", "order": "insertion_order"}


class _Entry(Struct):
    content: str = ""
    keys: tuple[str, ...] = ()
    secondary_keys: tuple[str, ...] = ()
    enabled: bool = True
    disable: bool = False
    constant: bool = False
    selective: bool = False
    selective_logic: int = 0
    insertion_order: float = 100
    priority: float | None = None
    case_sensitive: bool = False
    match_whole_words: bool = True
    scan_depth: int | None = None
    exclude_recursion: bool = False
    prevent_recursion: bool = False
    delay_until_recursion: str = ""  # A flag or a number.
    use_probability: bool = True
    probability: float = 100
    group: str = ""
    sticky: int = 0
    cooldown: int = 0
    delay: int = 0


class _Book(Struct):
    entries: tuple[_Entry, ...] = ()
    scan_depth: int | None = None
    token_budget: int | None = None
    recursive_scanning: bool = True


def read_book(data: Any, file: str, macros: Macros, report: Callable[[str], None]) -> Lorebook:
    book = json_document(_flattened(data), f"{file}'s lorebook").read(_Book)
    if sum(len(entry.keys) + len(entry.secondary_keys) for entry in book.entries) > MAX_KEYS:
        raise InvalidInput(f"{file} has more than {MAX_KEYS:,} lore keys. Split the lorebook.")
    read = (_entry(entry, book, macros) for entry in book.entries if entry.enabled and not entry.disable)
    entries = tuple(entry for entry in read if entry)
    _check_keys(entries, file, report)
    return Lorebook(entries, max(book.token_budget or 0, 0) or None)


def write_book(book: Lorebook) -> dict[str, Any]:
    entries = [_written(entry) for entry in book.entries]
    budget = {"token_budget": book.token_budget} if book.token_budget else {}
    return {"entries": entries, "recursive_scanning": True, "extensions": {}, **budget}


def _flattened(book: Any) -> Any:
    """Give both shapes one list of entries, each with its extensions among its own fields."""
    entries = book.get("entries") if isinstance(book, dict) else None
    if isinstance(entries, dict):  # JavaScript lists numeric keys in their numeric order.
        entries = [entries[key] for key in sorted(entries, key=lambda key: (len(key), key))]
    if not isinstance(entries, list):
        return book
    return book | {"entries": [_flat_entry(each) if isinstance(each, dict) else each for each in entries]}


def _flat_entry(entry: dict[str, Any]) -> dict[str, Any]:
    extensions = entry.get("extensions")
    pairs = [*entry.items(), *(extensions.items() if isinstance(extensions, dict) else ())]
    return {_CARD_NAMES.get(key, key): value for key, value in pairs if value is not None and value != []}


def _entry(entry: _Entry, book: _Book, macros: Macros) -> LoreEntry | None:
    content, decorators = _undecorated(entry.content)
    if "dont_activate" in decorators and "activate" not in decorators:
        return None
    numbers = {name: int(value) for name, value in decorators.items() if re.fullmatch(r"\d{1,9}", value)}
    depths = (numbers.get("scan_depth"), entry.scan_depth, book.scan_depth, 2)
    lore = LoreEntry(
        "",
        _keys(entry.keys, macros),
        _keys(entry.secondary_keys, macros) if entry.selective else (),
        logic=_LOGICS[entry.selective_logic % len(_LOGICS)],
        constant=entry.constant or "activate" in decorators,
        case_sensitive=entry.case_sensitive,
        whole_words=entry.match_whole_words,
        depth=next(max(depth, 0) for depth in depths if depth is not None),
        order=entry.insertion_order,
        priority=entry.priority,
        probability=entry.probability if entry.use_probability else 100,
        group=entry.group.strip(),
        by_talk=entry.delay_until_recursion.lower() in ("", "false", "0"),
        by_lore=not entry.exclude_recursion,
        triggers_lore=book.recursive_scanning and not entry.prevent_recursion,
        sticky=max(entry.sticky, 0),
        cooldown=max(entry.cooldown, 0),
        delay=numbers.get("activate_only_after", entry.delay),
    )
    content = macros.expand(content)
    return replace(lore, content=content, hidden_keys="\n".join(macros.hidden_keys))


def _undecorated(content: str) -> tuple[str, dict[str, str]]:
    lines = content.lstrip().split("\n")
    marked = list(takewhile(lambda line: line.startswith("@@"), lines))
    parts = (line.lstrip("@").strip().partition(" ") for line in marked)
    return "\n".join(lines[len(marked) :]), {name: value.strip() for name, _, value in parts}


def _keys(keys: tuple[str, ...], macros: Macros) -> tuple[str, ...]:
    return tuple(filter(None, map(macros.expand, keys)))


def _check_keys(entries: tuple[LoreEntry, ...], file: str, report: Callable[[str], None]) -> None:
    keys = dict.fromkeys(key for entry in entries for key in (*entry.keys, *entry.secondary_keys))
    if long_key := next((key for key in keys if len(key) > MAX_KEY_LENGTH), None):
        raise InvalidInput(f"{file}: the lore key {long_key[:40]!r}… is too long. Keep to {MAX_KEY_LENGTH}.")
    patterns = list(filter(is_pattern, keys))
    if len(patterns) > MAX_PATTERNS:
        raise InvalidInput(f"{file} has more than {MAX_PATTERNS:,} lore patterns. Use plain keys for some.")
    if unusable := [key for key in patterns if not compile_pattern(key)]:
        examples = ", ".join(repr(key[:60]) for key in unusable[:5])
        report(f"{file}: lore patterns that are invalid or repeat too much never match: {examples}.")


def _written(entry: LoreEntry) -> dict[str, Any]:
    hidden = "".join(f"{{{{hidden_key:{key}}}}}" for key in entry.hidden_keys.splitlines())
    return {
        "keys": list(entry.keys),
        "secondary_keys": list(entry.secondary_keys),
        "selective": bool(entry.secondary_keys),
        "content": entry.content + hidden,
        "enabled": True,
        "use_regex": False,
        "constant": entry.constant,
        "case_sensitive": entry.case_sensitive,
        "insertion_order": entry.order,
        **({} if entry.priority is None else {"priority": entry.priority}),
        "extensions": {
            "selectiveLogic": _LOGICS.index(entry.logic),
            "match_whole_words": entry.whole_words,
            "scan_depth": entry.depth,
            "exclude_recursion": not entry.by_lore,
            "prevent_recursion": not entry.triggers_lore,
            "delay_until_recursion": not entry.by_talk,
            **{
                name: getattr(entry, name) for name in ("probability", "group", "sticky", "cooldown", "delay")
            },
        },
    }
