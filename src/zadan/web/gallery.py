"""The casts that a server offers."""

from collections.abc import Callable, Sequence
from pathlib import Path

from zadan.formats.casts import BUILT_IN, assistant, load_cast
from zadan.values.cast import Cast, Person
from zadan.values.errors import InvalidInput


def load_gallery(
    sources: Sequence[str], system: str | None, user: Person | None, report: Callable[[str], None]
) -> dict[str, Cast]:
    """Load the user's casts, each named after its file, and then the built-in ones whose names are free."""
    own = {} if system is None else {"assistant": assistant(system, user=user)}
    named = _by_stem(sources)
    named |= {name: name for name in BUILT_IN if name not in named}
    loaded = {name: load_cast([source], user=user, report=report) for name, source in named.items()}
    return own | {name: cast for name, cast in loaded.items() if name not in own}


def _by_stem(sources: Sequence[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for source in sources:
        name = Path(source).absolute().stem
        if named.setdefault(name, source) != source:
            raise InvalidInput(f"{named[name]} and {source} would both be called {name!r}. Rename one.")
    return named
