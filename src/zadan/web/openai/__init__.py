"""Casts and rooms as models, for any client of OpenAI's Chat Completions."""

import time

from starlette.responses import Response

from zadan.features import library
from zadan.files import MEGABYTE
from zadan.values.cast import fold
from zadan.web.endpoint import Endpoint
from zadan.web.errors import Refused
from zadan.web.openai import playing
from zadan.web.openai.answer import Answer
from zadan.web.openai.shapes import ChatRequest, Model, ModelList
from zadan.web.visit import Visit

ROOM = "room/"
MAX_REQUEST = 32 * MEGABYTE

_STARTED = int(time.time())


async def list_models(visit: Visit) -> ModelList:
    stored = await library.list_rooms(visit.site.database)
    names = [*visit.site.gallery.names, *(ROOM + room.name for room in stored)]
    return ModelList([Model(name, _STARTED) for name in names])


async def get_model(visit: Visit, name: str) -> Model:
    is_room = name.startswith(ROOM) and await visit.has_room(name.removeprefix(ROOM))
    return Model(name if is_room else _cast_name(visit, name), _STARTED)


async def complete(visit: Visit, body: ChatRequest) -> Response:
    body.refuse_unsupported()
    if body.model.startswith(ROOM):
        return Answer(body, playing.in_room(visit, body.model.removeprefix(ROOM), body))
    cast = await visit.site.gallery.cast(_cast_name(visit, body.model))
    return Answer(body, playing.stateless(visit, cast, body))


def _cast_name(visit: Visit, wanted: str) -> str:
    casts = visit.site.gallery.names
    if (
        name := wanted
        if wanted in casts
        else next((each for each in casts if fold(each) == fold(wanted)), None)
    ):
        return name
    message = f"There is no model called {wanted[:120]!r}. Choose from {', '.join(casts)}, or {ROOM}NAME."
    raise Refused(404, message, "model_not_found")


routes = [
    Endpoint("GET", "/v1/models", list_models),
    Endpoint("GET", "/v1/models/{name:path}", get_model),
    Endpoint("POST", "/v1/chat/completions", complete, limit=MAX_REQUEST),
]
