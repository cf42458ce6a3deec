"""Opening a room: combining what the caller gave with what the room remembers."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from zadan.engine import acting
from zadan.engine.hub import Hub
from zadan.engine.options import CastSource, Location, PracticeOptions, RoomOptions
from zadan.engine.state import RoomState, zone_named
from zadan.folders import missing_database
from zadan.models import default_model, open_model
from zadan.settings import load_settings
from zadan.store import rooms, tree
from zadan.store.connect import connect
from zadan.store.database import Database, Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import Cast, Character, Person, fold
from zadan.values.errors import InvalidInput, NotFound, ZadanError
from zadan.values.events import Notice
from zadan.values.memory import MemoryMode
from zadan.values.model import Sampling
from zadan.values.room import Setup
from zadan.values.settings import Settings


async def open_state(
    name: str, source: CastSource | None, options: RoomOptions, hub: Hub, needing: str | None = None
) -> RoomState:
    """Find or create the room. If its cast has nobody called `needing`, nothing is created or changed."""
    settings = options.get("settings") or load_settings()
    given = await _given_cast(source, settings, hub)
    given = acting.permitted(given) if isinstance(given, Cast) else given
    characters = given.characters if isinstance(given, Cast) else given or ()
    _check_models(characters, settings)
    where = options.get("db") or settings.db
    is_location = where is None or isinstance(where, str | os.PathLike)
    if is_location and not options.get("create", True) and (path := missing_database(where)):  # type: ignore[arg-type]
        raise NotFound(f"There is no room called {name!r}, and no database at {path}. Check the path.")

    def enter(sql: Sql) -> tuple[Snapshot, bool]:
        room, is_new = _find_or_create(sql, name, given, options, settings)
        if needing is not None:
            room.setup.cast.named(needing)
        return room, is_new

    database: Database = await connect(where) if is_location else where  # type: ignore[arg-type,assignment]
    try:
        snapshot, is_new = await database.write(acting.carried(enter))
    except BaseException:
        if is_location:
            await database.close()
        raise
    state = RoomState(name, database, snapshot, settings, options, hub, characters, owns_database=is_location)
    state.is_new = is_new
    return state


def with_cast(setup: Setup, cast: Cast) -> Setup:
    """Put a new cast in a room. A character who keeps an old name, even as an alias, keeps its past."""
    claimed = {character.id for character in cast.characters}
    characters = []
    for character in cast.characters:
        old = next((each for each in setup.cast.characters if _is_renamed(each, character)), None)
        is_same = old and character.id == character.name and old.id not in claimed
        characters.append(rooms.storable(replace(character, id=old.id) if old and is_same else character))
        claimed.add(characters[-1].id)
    agreed = setup.agreed if tuple(characters) == setup.cast.characters else frozenset()
    if setup.cast.guests and acting.account():  # An invited host can't take somebody else's name.
        cast = replace(cast, user=replace(cast.user, name=setup.cast.user.name))
    return replace(setup, cast=replace(cast, characters=characters, guests=setup.cast.guests), agreed=agreed)


def _is_renamed(old: Character, new: Character) -> bool:
    # A shared alias, such as "Doc", is not enough: the newcomer would be told the other's secrets.
    return fold(old.name) in map(fold, new.names) or fold(new.name) in map(fold, old.names)


def with_practice(setup: Setup, before: Cast | None, options: PracticeOptions, settings: Settings) -> Setup:
    """Take up what `options` say about practice, and whatever the cast says that `before` did not."""
    cast, wanted = setup.cast, PracticeOptions()
    if cast.practice and cast.practice != (before and before.practice):
        wanted["practice"] = cast.practice
    if cast.level and cast.level != (before and before.level) and setup.practice:
        wanted["level"] = cast.level
    given = {name: value for name in PracticeOptions.__annotations__ if (value := options.get(name))}
    if not (wanted or given):
        return setup
    from zadan.engine.practice.choosing import chosen

    return replace(setup, practice=chosen(setup, wanted | given, settings))  # type: ignore[arg-type]


def checked(setup: Setup) -> Setup:
    """Refuse a setup that would leave a room unable to answer."""
    cast = setup.cast
    for mode in filter(None, [setup.memory, cast.memory, *(each.memory for each in cast.characters)]):
        MemoryMode.parse(mode)
    if setup.timezone:
        zone_named(setup.timezone)
    if setup.context is not None and not (isinstance(setup.context, int) and setup.context > 0):
        raise InvalidInput(f"The context is {setup.context!r} tokens. Give a whole number such as 4000.")
    return setup


def _check_models(characters: Sequence[Character], settings: Settings) -> None:
    for character in characters:
        try:
            if isinstance(character.model, str):
                open_model(character.model, settings)
        except ZadanError as error:
            raise InvalidInput(f"{character.name}'s model can't be used. {error}") from error


async def _given_cast(
    source: CastSource | None, settings: Settings, hub: Hub
) -> Cast | list[Character] | None:
    if source is None or isinstance(source, Cast):
        return source
    members = [source] if isinstance(source, Character | str | os.PathLike) else list(source)
    characters = [member for member in members if isinstance(member, Character)]
    if len(characters) == len(members):
        return characters
    files = [os.fspath(member) for member in members if isinstance(member, str | os.PathLike)]
    if len(files) != len(members):
        raise InvalidInput("A cast is either characters, or paths and built-in casts' names. Give one kind.")
    notes: list[str] = []
    cast = await asyncio.to_thread(_load_cast, files, settings, notes)
    for note in notes:
        hub.publish(Notice(note))
    return cast


def _load_cast(files: Sequence[str], settings: Settings, notes: list[str]) -> Cast:
    from zadan.formats.casts import DEFAULT_CAST, load_cast

    return load_cast(files or [DEFAULT_CAST], user=settings.user, report=notes.append)


def _find_or_create(
    sql: Sql, name: str, given: Cast | list[Character] | None, options: RoomOptions, settings: Settings
) -> tuple[Snapshot, bool]:
    """Give the room, and say if it is new."""
    created, host = None, options.get("host") or acting.actor()
    if options.get("create", True) and rooms.find(sql, host, name) is None:
        if isinstance(given, list):
            cast = Cast(given, user=settings.user or Person())
        else:
            cast = given or _load_cast(_default_cast(options), settings, [])
        cast = replace(cast, characters=[rooms.storable(character) for character in cast.characters])
        if created := rooms.create(sql, host, name, Setup(cast=cast)):
            tree.greet(sql, created)
    room = rooms.load(sql, rooms.existing(sql, host, name))
    setup = checked(_with_options(_with_given(room.setup, given), options, settings))
    setup = with_practice(setup, None if created else room.setup.cast, options, settings)
    if setup == room.setup or not (created or options.get("remember", True)):
        return replace(room, setup=setup), bool(created)
    rooms.save_setup(sql, rooms.lock(sql, room.id, room), setup)
    return rooms.load(sql, room.id), bool(created)


def _default_cast(options: RoomOptions) -> list[str]:
    if not (language := options.get("practice")):
        return []
    from zadan.engine.practice.choosing import cast_for

    return cast_for(language)


def _with_given(setup: Setup, given: Cast | list[Character] | None) -> Setup:
    if not isinstance(given, list):
        return with_cast(setup, given) if given else setup
    setup = with_cast(setup, replace(setup.cast, characters=given))
    # Naming a tool in one's own code is agreeing to it.
    named = {tool for character in given for tool in character.tools if isinstance(tool, str)}
    return replace(setup, agreed=setup.agreed | named)


def _with_options(setup: Setup, options: RoomOptions, settings: Settings) -> Setup:
    model = options.get("model") or setup.model or settings.model or default_model()
    if isinstance(model, str) and model != setup.model:
        open_model(model, settings)  # A misspelt name is refused before the room remembers it.
    sampling = Sampling(
        temperature=options.get("temperature"),
        top_p=options.get("top_p"),
        max_tokens=options.get("max_tokens"),
    )
    setup = replace(setup, model=getattr(model, "spec", model), sampling=sampling.over(setup.sampling))
    if (context := options.get("context")) not in (None, setup.context):
        setup = replace(setup, context=context, windows={})
    if (calendars := options.get("calendars")) is not None:
        setup = replace(setup, calendars=tuple(map(_calendar, calendars)))
    memory, timezone = options.get("memory") or setup.memory, options.get("timezone") or setup.timezone
    return replace(setup, memory=memory, timezone=timezone)


def _calendar(source: Location) -> str:
    from zadan.tools.calendar import check

    where = os.fspath(source)
    where = where if "://" in where else str(Path(where).expanduser().absolute())
    check(where)
    return where
