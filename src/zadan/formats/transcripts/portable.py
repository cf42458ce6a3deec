"""The part of a room's setup that may travel between computers, and that a stranger may choose."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from zadan.formats.casts import checks
from zadan.values.cast import OWNER, Character, checked_name
from zadan.values.errors import InvalidInput
from zadan.values.room import Practice, Setup

Report = Callable[[str], None]

PICTURE_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")


def portable(setup: Setup, report: Report) -> Setup:
    """Keep what is named here and nothing else: no model, calendar, Python tool or consent travels."""
    cast = setup.cast
    cast = replace(
        cast,
        characters=[_character(each, report) for each in cast.characters],
        user=replace(cast.user, id=OWNER),
        guests=(),
        language=_kept(cast.language, checks.checked_label, report),
        practice=_kept(cast.practice, checks.checked_label, report),
        level=_kept(cast.level, checks.checked_label, report),
        memory=_kept(cast.memory, checks.checked_memory, report),
        handoffs=checks.checked_count(cast.handoffs),
    )
    return Setup(
        cast=cast,
        context=_kept(setup.context, checks.checked_count, report),
        memory=_kept(setup.memory, checks.checked_memory, report),
        sampling=setup.sampling,
        timezone=setup.timezone,
        muted=setup.muted,
        away=setup.away,
        notes=setup.notes,
        practice=_kept(setup.practice, _checked_practice, report),
    )


def is_inline_picture(address: str) -> bool:
    return bool(re.fullmatch(f"data:({'|'.join(PICTURE_TYPES)});base64,[A-Za-z0-9+/=]+", address))


def _character(character: Character, report: Report) -> Character:
    def about(note: str) -> None:
        report(f"{character.name}: {note}")

    names = [tool for tool in character.tools if isinstance(tool, str)]
    return replace(
        character,
        id=checked_name(character.id),
        model=None,
        aliases=_kept(tuple(character.aliases), checks.checked_aliases, about) or (),
        color=_kept(character.color, checks.checked_color, about),
        avatar=_kept(character.avatar, _checked_avatar, about),
        voice=_kept(character.voice, checks.checked_label, about),
        memory=_kept(character.memory, checks.checked_memory, about),
        min_recent=checks.checked_count(character.min_recent),
        tools=[name for name in names if _kept(name, checks.checked_tool, about)],
    )


def _checked_practice(practice: Practice) -> Practice:
    from zadan.decisions.practice.languages import cefr_level, language_code

    language, native = language_code(practice.language), language_code(practice.native)
    coach = "off" if practice.coach == "off" else None
    return replace(practice, language=language, level=cefr_level(practice.level), native=native, coach=coach)


def _checked_avatar(avatar: str) -> str:
    return avatar if is_inline_picture(avatar) else checks.checked_emoji(avatar)


def _kept[T](value: T | None, check: Callable[[T], T], report: Report) -> T | None:
    try:
        return None if value is None else check(value)
    except InvalidInput as error:
        report(f"a setting was left out. {error}")
        return None
