"""Running a prompt skill outside any room."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from datetime import datetime
from functools import partial
from typing import Any, TypedDict, Unpack

from msgspec.structs import replace

from zadan.decisions.prompting.window import reply_limit
from zadan.engine.options import Location
from zadan.engine.skills.plan import Plan, plan
from zadan.engine.skills.rendering import Renderer
from zadan.engine.skills.tools import SkillFunction, skill_function
from zadan.engine.state import zone_named
from zadan.formats.skills import Shelf
from zadan.models import default_model, open_model
from zadan.settings import load_settings
from zadan.values.errors import ModelError
from zadan.values.events import Notice, Report
from zadan.values.model import Finish, Model, Request, Restart, Sampling

Answer = AsyncGenerator[str | Restart]


class SkillOptions(TypedDict, total=False):
    """What is left out, or None, comes from the skill, and then from the environment and the settings."""

    model: str | Model | None
    temperature: float | None
    top_p: float | None
    max_tokens: int | None
    debug: Callable[[dict[str, Any]], None] | None
    report: Report  # Is told of empty variables, downloads and an answer that was cut short.


async def run_skill_async(
    path: Location,
    values: str | Mapping[str, object] = "",
    *,
    name: str | None = None,
    **options: Unpack[SkillOptions],
) -> str:
    """Run the skill at `path`, or the one called `name` there. A lone text is the value of `input`."""
    planned = await asyncio.to_thread(_planned, path, name)
    if isinstance(values, str):
        values = {"input": values} if values else {}
    return await _whole(stream_skill(planned, values, **options))


async def stream_skill(
    planned: Plan, values: Mapping[str, object], **options: Unpack[SkillOptions]
) -> Answer:
    """Yield the answer in pieces. A `Restart` voids those before it."""
    if unknown := options.keys() - SkillOptions.__annotations__.keys():
        raise TypeError(f"A skill has no option called {unknown.pop()!r}. Its variables go in a dictionary.")
    report = options.get("report", _ignore)
    given = {name.lower(): str(value) for name, value in values.items() if value is not None}
    sampling = Sampling(
        temperature=options.get("temperature"),
        top_p=options.get("top_p"),
        max_tokens=options.get("max_tokens"),
    )
    for note in dict.fromkeys(planned.check(given.keys())):
        report(Notice(note))
    settings = await asyncio.to_thread(load_settings)
    model = options.get("model") or settings.model or default_model()
    if isinstance(model, str):
        model = open_model(model, settings, options.get("debug"))
    renderer = Renderer(partial(_ask, model, report), datetime.now(zone_named(settings.timezone)), sampling)
    async with aclosing(_answer(model, report, await renderer.request(planned, given))) as pieces:
        async for piece in pieces:
            yield piece


def skill_tool(path: Location, *, model: str | Model, name: str | None = None) -> SkillFunction:
    """Make a tool of a skill that runs on `model`. A path given as a tool runs on the character's."""
    settings = load_settings()
    ask = partial(_ask, open_model(model, settings) if isinstance(model, str) else model, _ignore)
    return skill_function(_planned(path, name), ask, zone_named(settings.timezone))


def _planned(path: Location, name: str | None) -> Plan:
    shelf = Shelf(path)
    return plan(shelf, shelf.choose(name))


async def _answer(model: Model, report: Report, request: Request) -> Answer:
    await model.prepare(report)
    limit = reply_limit(request.sampling.max_tokens, model.abilities.window, request.prompt.tokens)
    request, started = replace(request, sampling=replace(request.sampling, max_tokens=limit)), False
    async with aclosing(model.stream(request)) as chunks:
        async for chunk in chunks:
            match chunk:
                case str() if started or chunk.strip():
                    yield chunk if started else chunk.lstrip()
                    started = True
                case Restart() if started:
                    yield chunk
                    started = False
                case Notice():
                    report(chunk)
                case Finish(reason="length"):
                    report(Notice("The answer ran out of tokens. --max-tokens sets that.", "limit"))
    if not started:
        raise ModelError(f"{model.spec} gave an empty answer. Try other values, or a larger --max-tokens.")


async def _ask(model: Model, report: Report, request: Request) -> str:
    return await _whole(_answer(model, report, request))


async def _whole(answer: Answer) -> str:
    pieces: list[str] = []
    async with aclosing(answer):
        async for piece in answer:
            if isinstance(piece, Restart):
                pieces.clear()
            else:
                pieces.append(piece)
    return "".join(pieces).rstrip()


def _ignore(notice: Notice) -> None:
    pass
