"""Making characters out of cards, once the names that their macros need are known."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from zadan.formats.cards.books import read_book
from zadan.formats.cards.export import with_original
from zadan.formats.cards.macros import Macros
from zadan.formats.cards.schema import PYGMALION, Card, CardFields, World, body, if_valid
from zadan.formats.casts.checks import checked_color, checked_emoji
from zadan.values.cast import MAX_CHARACTERS, Cast, Character, Person, checked_name, fold
from zadan.values.errors import InvalidInput
from zadan.values.lore import Lorebook

Report = Callable[[str], None]

_ACTED_ON = {*CardFields.__struct_fields__, *PYGMALION.values(), "character_book", "assets"}


def cards_as_casts(
    parts: Sequence[Cast | Card | World], user: Person, report: Report
) -> tuple[list[Cast], list[Lorebook]]:
    """Return a cast for each part that has characters, and the lorebooks that no card links."""
    names = _names(parts, user)
    worlds = [part for part in parts if isinstance(part, World)]
    if not names:
        raise InvalidInput(f"{worlds[0].file} is a lorebook, with no characters. Add it to a cast or a card.")
    casts, linked = [], set()
    for part in parts:
        if isinstance(part, Card):
            link = fold(part.fields.extensions.world)
            world = next((each for each in worlds if link and link in map(fold, each.names)), None)
            linked.add(id(world))
            casts.append(_cast(part, world, user, names, report))
        elif isinstance(part, Cast):
            casts.append(part)
    return casts, [_shared_book(world, user, names, report) for world in worlds if id(world) not in linked]


def _names(parts: Sequence[Cast | Card | World], user: Person) -> list[str]:
    names: list[str] = []
    for part in parts:
        if isinstance(part, Cast):
            names += [each.name for each in part.characters]
        elif isinstance(part, Card):
            if fold(part.fields.name) in map(fold, [user.name, *names]):
                raise InvalidInput(
                    f"{part.file} is a card for {part.fields.name!r}, and someone else here has that name. "
                    "Leave one out, or rename one."
                )
            names.append(part.fields.name)
    if len(names) > MAX_CHARACTERS:
        raise InvalidInput(f"The cast has {len(names)} characters. Give it 1 to {MAX_CHARACTERS}.")
    return names


def _shared_book(world: World, user: Person, names: list[str], report: Report) -> Lorebook:
    macros = Macros(world.file, ", ".join(names), user, (), names)
    book = read_book(world.book, world.file, macros, report)
    _report_unused(world.file, [*_unused_by_lore(world.book), *_unused_macros(macros)], report)
    return book


def _cast(card: Card, world: World | None, user: Person, names: list[str], report: Report) -> Cast:
    fields = card.fields
    others = [name for name in names if name != fields.name]
    macros = Macros(card.file, fields.nickname.strip() or fields.name, user, others, names)
    # A card's own book is a copy of the one that it links, so the linked one replaces it.
    book = world.book if world else body(card.original).get("character_book")
    lore = read_book(book, (world or card).file, macros, report) if book else None
    character = replace(_character(card, macros, [user.name, *others]), lore=lore)
    cast = Cast([with_original(character, card.original)], user, scene=macros.expand(fields.scenario))
    _report_unused(
        card.file, [*_unused_fields(card), *_unused_by_lore(book), *_unused_macros(macros)], report
    )
    if fields.extensions.world and not book:
        report(f"{card.file} links the lorebook {fields.extensions.world[:60]!r}. Add its file to use it.")
    return cast


def _character(card: Card, macros: Macros, taken: list[str]) -> Character:
    fields, own = card.fields, card.fields.extensions.zadan
    is_group = len(taken) > 1
    greetings = (fields.first_mes, *fields.alternate_greetings, *(fields.group_only_greetings * is_group))
    notes = (fields.system_prompt, fields.extensions.depth_prompt.prompt, fields.post_history_instructions)
    aliases = filter(None, (if_valid(checked_name, fields.nickname), *own.aliases))
    used = set(map(fold, [fields.name, *taken]))
    return Character(
        fields.name,
        _persona(fields, macros),
        aliases=[*{fold(alias): alias for alias in aliases if fold(alias) not in used}.values()],
        instructions="\n\n".join(filter(None, map(macros.expand, notes))),
        greetings=tuple(filter(None, map(macros.expand, greetings))),
        age=own.age,
        color=if_valid(checked_color, own.color),
        avatar=if_valid(checked_emoji, own.avatar) or card.avatar,
    )


def _persona(fields: CardFields, macros: Macros) -> str:
    """Join the description, the personality, and the examples of dialogue from wherever they are."""
    description, personality, examples = map(
        macros.expand, (fields.description, fields.personality, fields.mes_example)
    )
    description, *dialogues = re.split("(?i)<START>", f"{description}<START>{examples}")
    parts = [description.strip(), personality and f"{fields.name}'s personality: {personality}"]
    if dialogues := [each.strip() for each in dialogues if each.strip()]:
        parts.append(f"Examples of how {fields.name} talks:\n" + "\n\n".join(dialogues))
    return "\n".join(filter(None, parts))


def _unused_fields(card: Card) -> Iterator[str]:
    data = body(card.original)
    yield from (name for name, value in data.items() if value and name not in _ACTED_ON)
    if isinstance(extensions := data.get("extensions"), dict):
        used = card.fields.extensions.__struct_fields__
        yield from (f"extensions.{name}" for name, value in extensions.items() if value and name not in used)
    if isinstance(assets := data.get("assets"), list) and len(assets) > 1:
        yield "assets other than the portrait (their files are not kept)"


def _unused_by_lore(book: Any) -> list[str]:
    return ["lore positions (lore goes last)"] if book else []


def _unused_macros(macros: Macros) -> list[str]:
    return [f"{{{{{name}}}}}" for name in macros.unsupported]


def _report_unused(file: str, names: list[str], report: Report) -> None:
    if names:
        shown = [name[:60] if name.isprintable() else repr(name[:60]) for name in names[:30]]
        more = f" and {len(names) - len(shown)} more" if names[30:] else ""
        report(f"{file}: zadan does not act on {', '.join(shown)}{more}.")
