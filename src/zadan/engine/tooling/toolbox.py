"""From the names and functions that a character was given to tools that can run."""

import asyncio
import importlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from zadan.engine.tooling.consent import Consent
from zadan.tools.functions import function_tool, run_file
from zadan.tools.running import in_thread
from zadan.values.cast import Character
from zadan.values.errors import InvalidInput, ToolError
from zadan.values.events import Notice
from zadan.values.tools import Tool, Traits

if TYPE_CHECKING:
    from zadan.engine.state import RoomState
    from zadan.tools.calendar import Calendars
    from zadan.tools.mcp_servers import McpConnection

# What a built-in tool reaches, in the words of the question about giving it to a cast.
_BUILT_IN = {
    "calculator": None,
    "calendar": "reads your calendar and asks to add events",
    "get_schedule": "reads your calendar",
    "add_event": "asks to add events to your calendar",
    "web_search": "sends searches to the web",
    "read_page": "fetches web pages",
}
_CALENDAR = ("calendar", "get_schedule", "add_event")


class Toolbox:
    def __init__(self, state: "RoomState", consent: Consent) -> None:
        self._state, self._consent = state, consent
        self._run_file = cache(run_file)
        self._calendars = cache(_open_calendars)  # They keep what they have parsed.
        self._servers: dict[str, McpConnection] = {}
        self._told: set[str] = set()

    async def tools_for(self, character: Character, *, ask: bool) -> tuple[Tool, ...]:
        state = self._state
        for_everyone = [
            *state.given_tools,
            *state.setup.tools,
            *(["calendar"] if state.setup.calendars else []),
        ]
        named = [
            each for each in character.tools if each in for_everyone or await self._may(character, each, ask)
        ]
        tools: dict[str, Tool] = {}
        # Functions go first, so that the user's own get_schedule replaces the built-in one.
        for entry in sorted([*named, *for_everyone], key=self._is_built_in):
            for tool in await self._load(entry):
                tools.setdefault(tool.spec.name, tool)
        return tuple(tools[name] for name in sorted(tools))  # One order keeps one cached prefix.

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers.values()))

    async def _may(self, character: Character, entry: Any, ask: bool) -> bool:
        """Tell whether the user has agreed to a tool that only the cast names."""
        if not isinstance(entry, str) or self._consent.is_agreed(entry):
            return True
        if _is_file(entry):
            raise InvalidInput(
                f"The cast gives {character.name} the tool {entry}, but a cast can't load code. "
                "Pass it with --tool, or give it a name under [tools] in your settings."
            )
        if self._is_built_in(entry) and entry in _CALENDAR and self._state.setup.calendars:
            return True
        if (reach := self._reach(entry)) and ask:
            await self._consent.seek_agreement(character, entry, reach)
        return not reach or self._consent.is_agreed(entry)

    def _reach(self, name: str) -> str | None:
        settings = self._state.settings
        if name in settings.tools:
            return f"runs your code in {settings.tools[name]}"
        if name in settings.mcp_servers:
            return "uses your MCP server of that name"
        if name in _BUILT_IN:
            return _BUILT_IN[name]
        names = ", ".join([*_BUILT_IN, *settings.tools, *settings.mcp_servers])
        raise InvalidInput(
            f"There is no tool called {name!r}. Choose from {names}, or pass --tool FILE.py:FUNCTION."
        )

    def _is_built_in(self, entry: Any) -> bool:
        settings = self._state.settings
        return entry in (*_BUILT_IN,) and entry not in (*settings.tools, *settings.mcp_servers)

    async def _load(self, entry: Any) -> tuple[Tool, ...]:
        state = self._state
        if callable(entry):
            return (function_tool(entry, state.zone),)
        if not isinstance(entry, str):
            raise InvalidInput(f"{entry!r} is not a tool. Pass a function, or the name of a tool.")
        if _is_file(entry) or entry in state.settings.tools:
            function = await in_thread(partial(self._function_at, state.settings.tools.get(entry, entry)))
            return (function_tool(function, state.zone, name="" if _is_file(entry) else entry),)
        self._reach(entry)  # Refuses a name that is unknown.
        try:
            if entry in state.settings.mcp_servers:
                return await self._from_server(entry)
            # On a thread, because the first use of each imports its libraries.
            tools, news = await in_thread(partial(self._built_in, entry))
        except ToolError as error:  # The chat can go on without it.
            tools, news = (), str(error)
        if news and news not in self._told:
            self._told.add(news)
            state.publish(Notice(news, "info" if tools else "error"))
        return tools

    def _function_at(self, location: str) -> Callable[..., Any]:
        if not _is_file(location):
            raise InvalidInput(
                f"The tool {location!r} is not in the form FILE.py:FUNCTION. Fix your settings."
            )
        file, _, name = location.rpartition(":")
        function: Callable[..., Any] | None = self._run_file(Path(file).expanduser().resolve()).get(name)
        if not callable(function):
            raise InvalidInput(f"{file} has no function called {name!r}. Check the name after the colon.")
        return function

    async def _from_server(self, name: str) -> tuple[Tool, ...]:
        if (server := self._state.settings.mcp_servers[name]).disabled:
            return ()
        module = await in_thread(partial(importlib.import_module, "zadan.tools.mcp_servers"))
        if name not in self._servers:
            self._servers[name] = module.McpConnection(name, server)
        return await self._servers[name].tools()

    def _built_in(self, name: str) -> tuple[tuple[Tool, ...], str | None]:
        """Return the tools of that name, and anything that the person should be told about them."""
        zone = self._state.zone
        if name == "calculator":
            from zadan.tools.calculator import calculator

            return (function_tool(calculator, zone, traits=Traits(outside=False, sends="nothing")),), None
        if name == "read_page":
            from zadan.tools.pages import read_page

            return (function_tool(read_page, zone, traits=Traits(sends="url")),), None
        if name == "web_search":
            from zadan.tools.search import Search

            search = Search(self._state.settings.search)
            # A query goes only to the service that the user chose.
            return (
                function_tool(search.web_search, zone, traits=Traits(sends="nothing")),
            ), search.news_of_google()
        return tuple(tool for tool in self._calendar_tools() if name in ("calendar", tool.spec.name)), None

    def _calendar_tools(self) -> list[Tool]:
        state = self._state
        if not (sources := state.setup.calendars or state.settings.calendars):
            raise ToolError(
                "There is no calendar for the cast's calendar tools to use. Pass --calendar FILE.ics."
            )
        calendars = self._calendars(sources, state.zone)
        # Anyone who sends an invitation writes in a calendar, so it counts as outside text.
        tools = [function_tool(calendars.get_schedule, state.zone, traits=Traits(sends="nothing"))]
        if calendars.writable:
            traits = Traits(changes=True, outside=False, sends="nothing")
            tools.append(
                function_tool(calendars.add_event, state.zone, traits=traits, preview=calendars.preview_event)
            )
        return tools


def _is_file(name: str) -> bool:
    return name.rpartition(":")[0].endswith(".py")


def _open_calendars(sources: tuple[str, ...], zone: ZoneInfo) -> "Calendars":
    from zadan.tools.calendar import Calendars

    return Calendars(sources, zone)
