"""The casts that a server offers to whoever is acting."""

import asyncio
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

from msgspec.structs import replace

from zadan.decisions.sharing import name_beside
from zadan.engine import acting
from zadan.formats.casts import BUILT_IN, assistant, load_cast
from zadan.values.accounts import CASTS
from zadan.values.cast import Cast, Person
from zadan.values.errors import InvalidInput

type Loader = Callable[..., Cast]


class Gallery:
    """The owner's casts, each named after its file, and then the built-in ones whose names are free."""

    def __init__(
        self, sources: Sequence[str], system: str | None, user: Person | None, report: Callable[[str], None]
    ) -> None:
        own: dict[str, Loader] = {} if system is None else {"assistant": partial(assistant, system)}
        files: dict[str, Loader] = {name: partial(load_cast, [at]) for name, at in _by_stem(sources).items()}
        self._built_in: dict[str, Loader] = {name: partial(load_cast, [name]) for name in BUILT_IN}
        self._every = dict(own)
        self._owners = {name: load(user=user) for name, load in own.items()}
        for name, load in (*files.items(), *self._built_in.items()):
            if name not in self._every:
                self._every[name], self._owners[name] = load, load(user=user, report=report)

    @property
    def names(self) -> list[str]:
        """The first is the default."""
        return list(self._offered())

    async def cast(self, name: str) -> Cast:
        if account := acting.account():
            return await asyncio.to_thread(_loaded_for, account.name, self._offered()[name])
        return self._owners[name]

    def _offered(self) -> dict[str, Loader]:
        return self._every if acting.is_granted(CASTS) else self._built_in


@lru_cache(256)
def _loaded_for(name: str, load: Loader) -> Cast:
    """Read the cast again, since loading a card writes the person's name and profile into its text."""
    person = Person(name_beside(load(), name))
    return replace(load(user=person), user=person)


def _by_stem(sources: Sequence[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for source in sources:
        name = Path(source).absolute().stem
        if named.setdefault(name, source) != source:
            raise InvalidInput(f"{named[name]} and {source} would both be called {name!r}. Rename one.")
    return named
