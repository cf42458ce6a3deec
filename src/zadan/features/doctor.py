"""Checking everything that a chat depends on, without sending a message."""

import asyncio
import shutil
from collections.abc import Awaitable, Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from zadan.engine.state import zone_named
from zadan.features.library import list_rooms, open_database
from zadan.folders import database_file, missing_database, settings_folder
from zadan.models import default_model, list_models, open_model, providers
from zadan.models.local import is_ready
from zadan.settings import load_settings
from zadan.values.errors import InvalidInput, ModelError, StoreError, ZadanError
from zadan.values.memory import MemoryMode
from zadan.values.settings import McpServer, Settings

PATIENCE_SECONDS = 15

Verdict = Literal["ok", "note", "problem"]
Check = Awaitable[tuple[Verdict, str]]


class Finding(Struct, frozen=True):
    verdict: Verdict
    subject: str
    text: str  # For a problem, the cause and the remedy.


async def examine(db: str | None = None, model: str | None = None) -> list[Finding]:
    try:
        settings = await asyncio.to_thread(load_settings)
    except ZadanError as error:
        return [Finding("problem", "settings", f"{error} Nothing else can be checked until then.")]
    in_rooms: list[str] = []
    database = await _finding("database", _database(db or settings.db, in_rooms))
    specs = dict.fromkeys(filter(None, [model, settings.model or default_model(), *in_rooms]))
    checks = {"settings": _settings(settings), **dict(_model_checks(specs, settings))}
    for number, calendar in enumerate(settings.calendars, 1):  # A subscription's address is a secret.
        checks[f"calendar {number}"] = _calendar(calendar)
    checks |= {f"tool {name}": _tool(source) for name, source in settings.tools.items()}
    checks |= {f"MCP server {name}": _mcp_server(server) for name, server in settings.mcp_servers.items()}
    first, *others = await asyncio.gather(*map(_finding, checks, checks.values(), strict=True))
    return [first, database, *others]


async def _finding(subject: str, check: Check) -> Finding:
    try:
        verdict, text = await check
    except ZadanError as error:
        verdict, text = "problem", str(error)
    return Finding(verdict, subject, text)


async def _settings(settings: Settings) -> tuple[Verdict, str]:
    MemoryMode.parse(settings.memory or "auto")
    path = settings_folder() / "settings.toml"
    where = str(path) if path.exists() else f"the defaults, as there is no {path}"
    return "ok", f"{where}; time zone {zone_named(settings.timezone)}"


async def _database(location: str | None, models_in_use: list[str]) -> tuple[Verdict, str]:
    if missing := missing_database(location):
        return "ok", f"the first chat will create {missing}"
    if location == ":memory:":
        return "note", "rooms are kept in memory, and are gone when zadan ends"
    path = database_file(location)
    async with open_database(location) as database:
        if path and await database.read(lambda sql: sql.execute("PRAGMA quick_check(1)")) != [("ok",)]:
            raise StoreError(
                f"{path} is damaged. Save what you can with `zadan export`, or restore a backup."
            )
        rooms = await list_rooms(database)
    models_in_use += [room.model for room in rooms if room.model]
    return "ok", f"{path or 'a server'}, with {len(rooms)} room{'s' * (len(rooms) != 1)}"


def _model_checks(specs: Iterable[str], settings: Settings) -> Iterable[tuple[str, Check]]:
    in_use = {spec.partition(":")[0] for spec in specs}
    for provider in providers(settings):
        if provider.key_set and provider.name not in in_use:
            yield f"key {provider.key_variable}", _key(provider.name, settings)
    for spec in specs:
        yield f"model {spec}", _model(spec, settings)


async def _key(provider: str, settings: Settings) -> tuple[Verdict, str]:
    return "ok", f"{provider} lists {len(await _listed(provider, settings))} chat models"


async def _model(spec: str, settings: Settings) -> tuple[Verdict, str]:
    model = open_model(spec, settings)
    provider, _, name = model.spec.partition(":")
    if provider == "local":
        if is_ready(name):
            return "ok", "it is on this computer"
        if Path(name).is_absolute() and not Path(name).exists():
            raise ModelError("That file is gone. Put it back, or choose another model with --model.")
        return "note", "it is not on this computer yet, and the first chat will fetch it"
    await model.prepare(lambda notice: None)
    if {name, f"{name}:latest"} & set(await _listed(provider, settings)):
        return "ok", f"{provider} answers, and has it"
    return "note", f"{provider} answers, but does not list it. Check the name in `zadan models {provider}`."


async def _listed(provider: str, settings: Settings) -> list[str]:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await list_models(provider, settings)
    except TimeoutError:
        raise ModelError(
            f"{provider} was silent for {PATIENCE_SECONDS} seconds. Check its address."
        ) from None


async def _calendar(source: str) -> tuple[Verdict, str]:
    from zadan.tools.calendar import check

    await asyncio.to_thread(check, source)
    return "ok", "it can be used"


async def _tool(source: str) -> tuple[Verdict, str]:
    code, _, function = source.rpartition(":")
    file = code if code.endswith(".py") and function else source  # Or else it is a prompt skill.
    if source.endswith(".py") or not Path(file).exists():
        raise InvalidInput(f"{source} names no file. Write file.py:function or a skill's path under [tools].")
    return "ok", f"{file} exists"


async def _mcp_server(server: McpServer) -> tuple[Verdict, str]:
    if server.disabled or not server.command:
        return "note", "it is switched off" if server.disabled else "its address was not tried"
    if not (program := shutil.which(server.command, path=server.env.get("PATH"))):
        raise InvalidInput(f"There is no program {server.command}. Install it, or give its whole path.")
    return "ok", f"{program} exists"
