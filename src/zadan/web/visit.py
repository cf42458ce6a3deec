"""The one place where a request becomes a person and their rooms."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace
from starlette.requests import HTTPConnection

from zadan.engine import acting
from zadan.engine.options import RoomOptions
from zadan.engine.room import AsyncRoom
from zadan.engine.state import zone_named
from zadan.models import default_model
from zadan.store import rooms
from zadan.values.cast import OWNER, Cast, checked_name, fold
from zadan.values.errors import InvalidInput
from zadan.values.model import Model
from zadan.values.settings import Settings
from zadan.web.registry import OpenRoom
from zadan.web.site import Site


class Visit(Struct, frozen=True):
    site: Site
    zone: str | None = None  # As the client gave it.

    @property
    def person(self) -> str:
        return acting.actor()

    @property
    def settings(self) -> Settings:
        """Give the settings for this person, with their own time zone unless the server has one."""
        return acting.own_settings(self._owners_settings())

    @property
    def model(self) -> str | Model:
        """Give the model of a new room that asks for none, and of every room of an invited person."""
        return self.site.options.get("model") or self.site.settings.model or default_model()

    @property
    def options(self) -> RoomOptions:
        """Give the server's options for a new room. A coach with a model of its own is only the owner's."""
        options = self.site.options | RoomOptions(db=self.site.database, settings=self.settings)
        if acting.account() and fold(options.get("coach_model") or "") != "off":
            options["coach_model"] = None
        return options

    @asynccontextmanager
    async def room(self, name: str) -> AsyncIterator[OpenRoom]:
        """Hold open a room that the person is in. A round that is started in it outlives the block."""
        given, (host, name) = self.site.options, await self._locate(checked_name(name))
        opener = self if host == self.person else Visit(self.site)  # A guest's time zone isn't the room's.
        unopened = AsyncRoom(
            name,
            db=self.site.database,
            host=host,
            settings=opener._owners_settings() if host == OWNER else opener.settings,
            model=None if host == OWNER else self.model,
            create=False,
            allow=given.get("allow") or (),
            debug=given.get("debug"),
        )
        async with self.site.registry.holding((host, name), unopened) as room:
            acting.person_in(room.state.snapshot)  # They may just have been shown out.
            if self.zone and host == self.person:
                room.state.settings = self.settings
            yield room

    async def has_room(self, name: str) -> bool:
        return await self.site.database.read(rooms.locate, self.person, checked_name(name)) is not None

    async def free_name(self, wanted: str) -> str:
        return await self.site.database.read(rooms.free_name, self.person, checked_name(wanted))

    async def create_room(self, name: str, cast: Cast, model: str | None = None) -> None:
        """Make a room with the server's options. Only new rooms get them, so no chat changes its model."""
        async with AsyncRoom(name, cast, **self.options | RoomOptions(model=model or self.model)):
            pass

    async def _locate(self, name: str) -> tuple[str, str]:
        """The owner is nobody's guest, so their rooms need no looking up."""
        if self.person == OWNER:
            return OWNER, name
        return await self.site.database.read(rooms.locate, self.person, name) or (self.person, name)

    def _owners_settings(self) -> Settings:
        settings, zone = self.site.settings, self.site.options.get("timezone") or self.site.settings.timezone
        if self.zone and not zone:
            with suppress(InvalidInput):  # Some browsers hide it, as "Etc/Unknown".
                zone = self.zone if zone_named(self.zone) else None
        return replace(settings, timezone=zone)


def visit_of(request: HTTPConnection) -> Visit:
    """Give what the guard found. Only the sign-in page is reached without it."""
    visit: Visit = request.scope["visit"]
    return visit
