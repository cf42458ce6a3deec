"""Every address that the server answers."""

from typing import Any

from starlette.routing import BaseRoute, Route

from zadan.files import MEGABYTE
from zadan.web import assets, openapi, page, voice
from zadan.web.api import catalogue, characters, files, messages, people, practice, rooms, stream, talk
from zadan.web.api.event_views import EventView
from zadan.web.endpoint import Endpoint
from zadan.web.openai import routes as openai_routes
from zadan.web.operations.front import metrics

WITH_PICTURES = 32 * MEGABYTE

_ROOM = "/api/rooms/{room}"
_MESSAGE = f"{_ROOM}/messages/{{message}}"
_CHARACTER = f"{_ROOM}/characters/{{character}}"
_ONCE = ("Idempotency-Key",)
_EVENTS = ("text/event-stream", EventView)


async def describe_api() -> dict[str, Any]:
    """Read this document."""
    return openapi.document(API)


API = [
    Endpoint("GET", "/api/openapi.json", describe_api),
    Endpoint("GET", "/api/casts", catalogue.casts),
    Endpoint("GET", "/api/commands", catalogue.commands),
    Endpoint("GET", "/api/models", catalogue.models),
    Endpoint("GET", "/api/models/{provider}", catalogue.models_of_provider),
    Endpoint("GET", "/api/search", rooms.search),
    Endpoint("POST", "/api/imports", files.import_file, status=201, limit=files.MAX_UPLOAD, takes="*/*"),
    Endpoint("GET", "/api/rooms", rooms.list_rooms),
    Endpoint("POST", "/api/rooms", rooms.create_room, status=201, limit=WITH_PICTURES),
    Endpoint("GET", _ROOM, rooms.get_room),
    Endpoint("PATCH", _ROOM, rooms.change_room),
    Endpoint("DELETE", _ROOM, rooms.remove_room),
    Endpoint("POST", f"{_ROOM}/fork", rooms.fork_room, status=201),
    Endpoint("GET", f"{_ROOM}/export", files.export),
    Endpoint("GET", f"{_ROOM}/events", stream.follow, headers=("Last-Event-ID",), gives=_EVENTS),
    Endpoint("GET", f"{_ROOM}/messages", messages.list_messages),
    Endpoint("POST", f"{_ROOM}/messages", talk.send, status=201, limit=WITH_PICTURES, headers=_ONCE),
    Endpoint("POST", f"{_ROOM}/commands", talk.run_command, limit=WITH_PICTURES, headers=_ONCE),
    Endpoint("POST", f"{_ROOM}/retry", talk.retry, status=202),
    Endpoint("POST", f"{_ROOM}/continue", talk.go_on, status=202),
    Endpoint("POST", f"{_ROOM}/stop", talk.stop),
    Endpoint("POST", f"{_ROOM}/consent", talk.decide),
    Endpoint("PUT", f"{_ROOM}/head", messages.move_head),
    Endpoint("PUT", _MESSAGE, messages.edit_message),
    Endpoint("DELETE", _MESSAGE, messages.forget_message),
    Endpoint("GET", f"{_MESSAGE}/pictures/{{index}}", messages.picture, gives=("image/*", None)),
    Endpoint("GET", f"{_ROOM}/cast", characters.get_cast),
    Endpoint("PUT", f"{_ROOM}/cast", characters.put_cast, limit=WITH_PICTURES),
    Endpoint("PATCH", _CHARACTER, characters.change_presence),
    Endpoint("GET", f"{_CHARACTER}/mind", characters.mind),
    Endpoint("GET", f"{_CHARACTER}/avatar", characters.avatar, gives=("image/*", None)),
    Endpoint("GET", f"{_CHARACTER}/card", characters.card),
    *people.routes,
    *practice.routes,
    *voice.routes,
]

ROUTES: list[BaseRoute] = [
    Route("/", page.home, methods=["GET", "POST"]),
    Route("/static/{name:path}", assets.static_file),
    Route("/metrics", metrics),
    *API,
    *openai_routes,
]
