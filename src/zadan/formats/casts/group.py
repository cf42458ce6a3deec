"""Making one cast out of several sources."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from zadan.values.cast import Cast, Person
from zadan.values.lore import Lorebook, merged

if TYPE_CHECKING:
    from zadan.formats.cards.schema import Card, World

type Part = Cast | Card | World
"""What one source holds. A card's macros must wait until everyone's name is known."""

_OPTIONS = ("title", "language", "policy", "handoffs", "memory", "practice", "level")


def form_group(parts: Sequence[Part], fallback: Person | None, report: Callable[[str], None]) -> Cast:
    casts = [part for part in parts if isinstance(part, Cast)]
    user = _person([cast.user for cast in casts], fallback or Person())
    books: list[Lorebook] = []
    if len(casts) < len(parts):
        from zadan.formats.cards.reader import cards_as_casts

        casts, books = cards_as_casts(parts, user, report)
    return Cast(
        [character for cast in casts for character in cast.characters],
        user,
        scene="\n\n".join(dict.fromkeys(cast.scene for cast in casts if cast.scene)),
        lore=merged([*(cast.lore for cast in casts if cast.lore), *books]),
        **_options(casts),
    )


def _person(described: Sequence[Person], fallback: Person) -> Person:
    nobody = Person()
    person = next((each for each in described if each != nobody), fallback)
    if person.name == nobody.name:
        person = replace(person, name=fallback.name, about=person.about or fallback.about)
    # The lowest age holds, so that a cast can't lift what a child's own profile sets.
    ages = [each.age for each in (*described, fallback) if each.age is not None]
    return replace(person, age=min(ages, default=None), id=fallback.id)


def _options(casts: Sequence[Cast]) -> dict[str, Any]:
    """Take each option from the first cast that sets it."""
    plain = Cast(casts[0].characters, casts[0].user)
    values = ((key, getattr(cast, key)) for cast in reversed(casts) for key in _OPTIONS)
    return {key: value for key, value in values if value != getattr(plain, key)}
