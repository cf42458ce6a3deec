"""One open room: its latest snapshot, its models, and the one way to write to it."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cache
from typing import Concatenate
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from msgspec.structs import replace

from zadan.engine import acting
from zadan.engine.hub import Hub
from zadan.engine.memory.views import Views
from zadan.engine.options import RoomOptions
from zadan.models import open_model
from zadan.store import rooms
from zadan.store.database import Database, Sql
from zadan.store.rooms import Snapshot
from zadan.values import events
from zadan.values.cast import OWNER, Character
from zadan.values.errors import InvalidInput
from zadan.values.events import Event, RoomChanged
from zadan.values.messages import Message
from zadan.values.model import Model
from zadan.values.room import Setup
from zadan.values.settings import Settings

type Work[T] = Callable[[Sql, Snapshot], T]


class RoomState:
    def __init__(
        self,
        name: str,
        database: Database,
        snapshot: Snapshot,
        settings: Settings,
        options: RoomOptions,
        hub: Hub,
        given: Sequence[Character],
        *,
        owns_database: bool,
    ) -> None:
        self.name = name
        self.database = database
        self.owns_database = owns_database
        self.settings = settings
        self.hub = hub
        self.given_tools = tuple(tool for tool in options.get("tools") or () if callable(tool))
        self.allow = tuple(options.get("allow") or ())
        self.consent = options.get("consent")
        self.is_new = False  # This opening created the room.
        self.can_ask = False  # A face sets this if it answers ConsentRequested.
        self.trial_window: dict[str, int] = {}  # By model, while a refused reply tries smaller prompts.
        self.views = Views()
        self.outside_writes = 0  # Grows whenever another process is found to have changed the room.
        self.turn = asyncio.Lock()  # Queues this process's writers, so that only one polls for the lease.
        self._in_order = asyncio.Lock()  # Keeps the snapshot and the views in step with the database.
        self._debug = options.get("debug")
        model = options.get("model")
        self._models = {} if model is None or isinstance(model, str) else {model.spec: model}
        # An invited person's room has the server's model, whatever its cast or its coach asks for.
        self._only_model = None if snapshot.owner == OWNER else model or snapshot.setup.model
        self._hearers: frozenset[str] = frozenset()  # Of the reply in progress.
        self._given = {snapshot.setup.cast.named(character.name).id: character for character in given}
        self.snapshot = snapshot
        self.setup = self._with_given(snapshot.setup)

    @property
    def zone(self) -> ZoneInfo:
        return zone_named(self.setup.timezone or self.settings.timezone)

    @property
    def cache_key(self) -> str:
        return cache_key(self.database, self.snapshot.id)

    def publish(self, event: Event) -> None:
        """Tell of a line to those who witness it, and of anything else only to the person who is acting."""
        if isinstance(event, events.MessageStarted):
            self._hearers = event.message.audience or frozenset()
        if self.setup.was_shared:
            event = replace(event, heard_by=self._hearers_of(event))
        self.hub.publish(event)

    def _hearers_of(self, event: Event) -> frozenset[str]:
        match event:
            case events.MessageAdded() | events.MessageStarted() | events.MessageFinished():
                return event.message.audience or frozenset([OWNER])
            case events.TextDelta() | events.TextReplaced():
                return self._hearers
        return frozenset([acting.seat(self.snapshot)])

    def model(self, choice: str | Model | None = None) -> Model:
        """Give a character's own model, or else the room's."""
        choice = self._only_model or choice or self.setup.model or ""
        if not isinstance(choice, str):
            return choice
        if choice not in self._models:
            self._models[choice] = open_model(choice, self.settings, self._debug)
        return self._models[choice]

    def window(self, model: Model) -> int | None:
        """Give the model's context in tokens: the least that it has claimed or shown."""
        known = (
            model.abilities.window,
            self.setup.windows.get(model.spec),
            self.trial_window.get(model.spec),
        )
        return min(filter(None, known), default=None)

    async def read[**P, T](
        self, query: Callable[Concatenate[Sql, int, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run one of the store's queries on this room."""
        return await self.database.read(lambda sql: query(sql, self.snapshot.id, *args, **kwargs))

    async def inspect[T](self, work: Work[T]) -> T:
        """Read the room as it is now, catching up with whatever other processes have written."""

        def fresh(sql: Sql) -> tuple[Snapshot, T]:
            room = rooms.load(sql, self.snapshot.id, self.snapshot)
            return room, work(sql, room)

        async with self._in_order:
            room, result = await self.database.read(acting.carried(fresh))
            self._accept(room, self.snapshot.version, keep_views=True)
        return result

    async def refresh(self) -> None:
        await self.inspect(lambda sql, room: None)

    async def write[T](self, work: Work[T], *, keep_views: bool = False, heard: Message | None = None) -> T:
        """Change the room in one transaction.

        What characters know is read again afterwards, unless `work` leaves it alone (`keep_views`)
        or only adds one message to it (`heard`).
        """

        def locked(sql: Sql) -> tuple[T, Snapshot]:
            room = rooms.lock(sql, self.snapshot.id, self.snapshot)
            return work(sql, room), rooms.load(sql, room.id, room)

        async with self._in_order:
            result, room = await self.database.write(acting.carried(locked))
            self._accept(room, self.snapshot.version + 1, keep_views=keep_views or heard is not None)
            if heard:
                self.views.hear(heard)
        return result

    async def update(self, change: Callable[[Setup], Setup]) -> None:
        """Change the setup, as only the host may. A round in progress takes it up from its next reply."""
        acting.require_host(self.snapshot)
        await self.learn(change)

    async def learn(self, change: Callable[[Setup], Setup]) -> None:
        """Change the setup on zadan's own account, whoever is acting."""
        await self.write(lambda sql, room: rooms.save_setup(sql, room, change(room.setup)))
        self.publish(RoomChanged())

    def _accept(self, room: Snapshot, expected_version: int, *, keep_views: bool) -> None:
        self.outside_writes += room.version != expected_version
        if room.revision != self.snapshot.revision:
            self.setup = self._with_given(room.setup)
        if not keep_views or room.version != expected_version:
            self.views = Views()
        self.snapshot = room

    def _with_given(self, setup: Setup) -> Setup:
        """Give characters back the functions and model objects that the store cannot hold."""
        characters = []
        for stored in setup.cast.characters:
            given = self._given.get(stored.id, stored)
            is_same_model = rooms.storable(given).model == stored.model
            tools = (*stored.tools, *filter(callable, given.tools))
            characters.append(
                replace(stored, model=given.model if is_same_model else stored.model, tools=tools)
            )
        return replace(setup, cast=replace(setup.cast, characters=characters))


def cache_key(database: Database, room: int) -> str:
    """Name a room to a model that saves what it has read. A room in memory leaves nothing on disk."""
    return "" if database.location == ":memory:" else f"{database.location} {room}"


@cache
def zone_named(name: str | None) -> ZoneInfo:
    """Give the time zone of that name, or else the system's."""
    if name is None:
        import tzlocal

        try:
            return tzlocal.get_localzone()
        except (LookupError, ValueError) as error:
            raise InvalidInput(
                f"Can't tell this computer's time zone: {error}. Give one with --timezone."
            ) from error
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        if spelled := {each.lower(): each for each in available_timezones()}.get(name.lower()):
            return ZoneInfo(spelled)
        raise InvalidInput(f"{name!r} is not a time zone. Use a name such as Asia/Tokyo or UTC.") from error
