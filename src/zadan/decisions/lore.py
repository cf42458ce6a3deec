"""Which entries of a lorebook the recent talk brings into a prompt."""

import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from random import Random

from zadan.decisions.lore_keys import PATTERN_SECONDS, Key, KeyFinder, parse_key
from zadan.decisions.tokens import count_tokens
from zadan.values.lore import Lorebook, LoreEntry

MAX_RECURSION = 10

Found = Sequence[frozenset[Key]]
"""The keys in each of some texts."""


def triggered(
    book: Lorebook,
    recent: Sequence[str],
    budget: int,
    *,
    length: int,
    report: Callable[[str], None] = lambda note: None,
) -> list[str]:
    """Return the contents that `recent` lines trigger, in their order and within `budget` tokens.

    `recent` ends with the newest line. `length` is the number of messages in the whole chat.
    """
    index, deadline = _index(book), time.thread_time() + PATTERN_SECONDS
    lines = [index.finder.find(line, deadline, report) for line in recent[-index.reach :]]
    selection = _Selection(min(budget, book.token_budget or budget), length)
    candidates = index.constants | index.with_keys(lines)
    added = selection.take(rule for rule in candidates if rule.is_on(lines, length))
    lore: list[frozenset[Key]] = []
    for _ in range(MAX_RECURSION):
        texts = [rule.scanned_text for rule in added if rule.entry.triggers_lore]
        if not texts:
            break
        lore += [index.finder.find(text, deadline, report) for text in texts]
        candidates = index.with_keys(lore) - selection.tried
        added = selection.take(rule for rule in candidates if rule.is_on_through(lore, lines, length))
    return selection.contents()


class _Rule:
    """An entry, made ready for matching."""

    def __init__(self, number: int, entry: LoreEntry) -> None:
        self.number, self.entry = number, entry
        self.keys = frozenset(parse_key(key, entry) for key in entry.keys)
        self.secondary = frozenset(parse_key(key, entry) for key in entry.secondary_keys)
        self.tokens = count_tokens(entry.content)
        self.rank = (not entry.constant, -(entry.order if entry.priority is None else entry.priority), number)

    @property
    def scanned_text(self) -> str:
        return f"{self.entry.content}\n{self.entry.hidden_keys}"

    def is_on(self, lines: Found, length: int) -> bool:
        if not self.entry.by_talk or length < self.entry.delay:
            return False
        if self.entry.sticky or self.entry.cooldown:
            fired = self._last_fired(lines, length)
            return fired is not None and length - fired <= self.entry.sticky
        return self._fires(self._scanned(lines), length)

    def is_on_through(self, lore: Found, lines: Found, length: int) -> bool:
        entry = self.entry
        if not entry.by_lore or length < entry.delay:
            return False
        fired = self._last_fired(lines, length) if entry.cooldown and entry.by_talk else None
        is_resting = fired is not None and length - fired <= entry.sticky + entry.cooldown
        return not is_resting and self._fires([*self._scanned(lines), *lore], length)

    def _scanned(self, lines: Found) -> Found:
        return lines[max(0, len(lines) - self.entry.depth) :]

    def _fires(self, texts: Found, length: int) -> bool:
        chance = self.entry.probability
        is_matched = self.entry.constant or self._matches(frozenset().union(*texts))
        return is_matched and (chance >= 100 or _draw(length, self.number).random() * 100 < chance)

    def _matches(self, found: frozenset[Key]) -> bool:
        if self.keys.isdisjoint(found):
            return False
        some, every = not self.secondary.isdisjoint(found), self.secondary <= found
        verdicts = {"any": some, "none": not some, "all": every, "not all": not every}
        return not self.secondary or verdicts[self.entry.logic]

    def _last_fired(self, lines: Found, length: int) -> int | None:
        """Replay the recent lines, so that a retry or a branch needs no stored timers."""
        period, start = self.entry.sticky + self.entry.cooldown + 1, length - len(lines)
        fired = None
        for now in range(start + 1, length + 1):
            is_free = now >= self.entry.delay and (fired is None or now - fired >= period)
            if is_free and self._fires(self._scanned(lines[: now - start]), now):
                # A run that began before these lines keeps time by the chat's length.
                is_older = start > 0 and now == start + 1
                fired = now - (now - 1) % period if is_older else now
        return fired


class _Index:
    def __init__(self, entries: Sequence[LoreEntry]) -> None:
        rules = [_Rule(number, entry) for number, entry in enumerate(entries)]
        self._by_key: dict[Key, list[_Rule]] = defaultdict(list)
        for rule in rules:
            for key in rule.keys:
                self._by_key[key].append(rule)
        self.constants = {rule for rule in rules if rule.entry.constant}
        self.finder = KeyFinder(dict.fromkeys(key for rule in rules for key in rule.keys | rule.secondary))
        is_timed = any(entry.sticky or entry.cooldown for entry in entries)
        # How many lines matter. Zero, as the start of a slice, takes them all.
        self.reach = 0 if is_timed else max((entry.depth for entry in entries), default=1)

    def with_keys(self, texts: Found) -> set[_Rule]:
        return {rule for key in frozenset().union(*texts) for rule in self._by_key.get(key, ())}


class _Selection:
    """The entries taken so far: the most important first, while they fit."""

    def __init__(self, budget: int, length: int) -> None:
        self._left, self._length = budget, length
        self._taken: dict[str, _Rule] = {}
        self._groups: set[str] = set()
        self.tried: set[_Rule] = set()

    def take(self, rules: Iterable[_Rule]) -> list[_Rule]:
        ranked = sorted(rules, key=lambda rule: rule.rank)
        self.tried.update(ranked)
        winners, added = self._draw_groups(ranked), []
        for rule in ranked:
            is_chosen = not rule.entry.group or rule in winners
            if is_chosen and rule.tokens <= self._left and rule.entry.content not in self._taken:
                self._left -= rule.tokens
                self._taken[rule.entry.content] = rule
                added.append(rule)
        return added

    def contents(self) -> list[str]:
        placed = sorted(self._taken.values(), key=lambda rule: (rule.entry.order, rule.number))
        return [rule.entry.content for rule in placed if rule.entry.content]

    def _draw_groups(self, rules: list[_Rule]) -> set[_Rule]:
        groups = defaultdict(list)
        for rule in rules:
            if rule.entry.group and rule.entry.group not in self._groups:
                groups[rule.entry.group].append(rule)
        self._groups.update(groups)
        return {_draw(self._length, name).choice(members) for name, members in groups.items()}


def _draw(length: int, subject: object) -> Random:
    # Seeded, so that `zadan prompt` shows what will be sent.
    return Random(f"{length} {subject}")


_indexes: dict[int, _Index] = {}


def _index(book: Lorebook) -> _Index:
    # By identity: hashing thousands of entries would cost more than the search.
    if (index := _indexes.get(id(book))) is None:
        index = _indexes[id(book)] = _Index(book.entries)
        weakref.finalize(book, _indexes.pop, id(book), None)
    return index
