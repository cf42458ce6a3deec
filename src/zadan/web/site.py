"""What one server shares among all requests."""

from msgspec import Struct

from zadan.engine.options import RoomOptions
from zadan.store.database import Database
from zadan.values.settings import Settings
from zadan.web.gallery import Gallery
from zadan.web.registry import Registry


class Site(Struct, frozen=True, kw_only=True):
    database: Database
    settings: Settings
    token: str
    host: str = "127.0.0.1"  # The server's public name, or else what it listens on.
    public_url: str | None = None  # Such as https://chat.example.org, behind a proxy.
    gallery: Gallery
    options: RoomOptions  # For the rooms that it creates.
    registry: Registry

    def __repr__(self) -> str:
        return f"Site({self.database.location})"  # Keeps the token out of tracebacks.
