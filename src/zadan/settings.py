"""The user's own settings: `settings.toml`, `mcp.json` beside it, and the environment over both."""

import os
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from zadan.files import read_text
from zadan.folders import settings_folder
from zadan.values.errors import InvalidInput
from zadan.values.settings import McpServer, Settings


class _McpFile(Struct):
    servers: dict[str, McpServer] = field(name="mcpServers")


def load_settings() -> Settings:
    folder = settings_folder().absolute()
    settings = _read_settings(folder / "settings.toml")
    settings = replace(settings, mcp_servers=_read_servers(folder / "mcp.json") | settings.mcp_servers)
    return _with_environment(_with_paths_from(folder, settings))


def _read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    from zadan.formats.casts.checks import checked_memory
    from zadan.formats.toml_text import toml_document

    document = toml_document(read_text(path), path)
    settings = document.read(Settings)
    for key in ("context", "threads"):
        if (number := getattr(settings, key)) is not None and number < 1:
            with document.at(key):
                raise InvalidInput(f"{key} is {number}. Use 1 or more.")
    with document.at("memory"):
        return replace(settings, memory=settings.memory and checked_memory(settings.memory))


def _read_servers(path: Path) -> dict[str, McpServer]:
    if not path.exists():
        return {}
    from zadan.formats.json_text import json_document, parse_json

    return json_document(parse_json(read_text(path), path), path).read(_McpFile).servers


def _with_paths_from(folder: Path, settings: Settings) -> Settings:
    """Make each path mean the same in whatever folder zadan is started."""

    def anchored(path: str) -> str:
        is_path = "://" not in path and path != ":memory:"
        return str(folder / os.path.expanduser(path)) if is_path else path  # noqa: PTH111 (this never raises)

    def anchored_server(server: McpServer) -> McpServer:
        # A bare command is found on PATH. Only a server knows which of its arguments are paths.
        command = server.command
        if command and Path(command).name != command:
            command = anchored(command)
        return replace(server, command=command, cwd=anchored(server.cwd or ".")) if command else server

    provider, _, name = (settings.model or "").partition(":")
    is_model_file = provider == "local" and name and Path(anchored(name)).exists()
    return replace(
        settings,
        model=f"local:{anchored(name)}" if is_model_file else settings.model,
        db=settings.db and anchored(settings.db),
        calendars=tuple(map(anchored, settings.calendars)),
        tools={name: anchored(tool) for name, tool in settings.tools.items()},
        mcp_servers={name: anchored_server(server) for name, server in settings.mcp_servers.items()},
    )


def _with_environment(settings: Settings) -> Settings:
    model, db, threads = (os.environ.get(f"ZADAN_{name}", "").strip() for name in ("MODEL", "DB", "THREADS"))
    if threads and not (threads.isdecimal() and int(threads) > 0):
        raise InvalidInput(f"ZADAN_THREADS is {threads!r}. Set it to a whole number, 1 or more, or unset it.")
    return replace(
        settings,
        model=model or settings.model,
        db=db or settings.db,
        threads=int(threads) if threads else settings.threads,
    )
