"""The one place where a request becomes a person and their rooms."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace
from starlette.requests import HTTPConnection

from zadan.engine.options import RoomOptions
from zadan.engine.room import AsyncRoom
from zadan.engine.state import zone_named
from zadan.store import rooms
from zadan.values.cast import Cast, checked_name
from zadan.values.errors import InvalidInput
from zadan.values.settings import Settings
from zadan.web.registry import OpenRoom
from zadan.web.site import Site


class Visit(Struct, frozen=True):
    site: Site
    person: str
    zone: str | None = None  # As the client gave it.

    @property
    def settings(self) -> Settings:
        """Give the settings for this person, with their own time zone unless the server has one."""
        settings, zone = self.site.settings, self.site.options.get("timezone") or self.site.settings.timezone
        if self.zone and not zone:
            with suppress(InvalidInput):  # Some browsers hide it, as "Etc/Unknown".
                zone = self.zone if zone_named(self.zone) else None
        return replace(settings, timezone=zone)

    @asynccontextmanager
    async def room(self, name: str) -> AsyncIterator[OpenRoom]:
        """Hold one of the person's rooms open. A round that is started in it outlives the block."""
        given, name = self.site.options, checked_name(name)
        options = RoomOptions(create=False, allow=given.get("allow") or (), debug=given.get("debug"))
        unopened = AsyncRoom(name, **(options | self._shared()))
        async with self.site.registry.holding((self.person, name), unopened) as room:
            if self.zone:
                room.state.settings = self.settings
            yield room

    async def has_room(self, name: str) -> bool:
        return await self.site.database.read(rooms.find, self.person, checked_name(name)) is not None

    async def free_name(self, wanted: str) -> str:
        return await self.site.database.read(rooms.free_name, self.person, checked_name(wanted))

    async def create_room(self, name: str, cast: Cast, model: str | None = None) -> None:
        """Make a room with the server's options. Only new rooms get them, so no chat changes its model."""
        options = self.site.options | self._shared()
        options["model"] = model or options.get("model")
        async with AsyncRoom(name, cast, **options):
            pass

    def _shared(self) -> RoomOptions:
        return RoomOptions(db=self.site.database, settings=self.settings)


def visit_of(request: HTTPConnection) -> Visit:
    """Give what the guard found. Only the sign-in page is reached without it."""
    visit: Visit = request.scope["visit"]
    return visit
