"""From the names and functions that a character was given to tools that can run."""

import asyncio
import importlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zadan.engine import acting, asking
from zadan.engine.tooling.built_in import CALENDAR, REACH, BuiltIns
from zadan.engine.tooling.consent import Consent
from zadan.tools.functions import function_tool, run_file
from zadan.tools.running import in_thread
from zadan.values.accounts import CASTS, FREE_TOOLS, VOICE
from zadan.values.cast import Character
from zadan.values.errors import InvalidInput, ToolError
from zadan.values.events import Notice
from zadan.values.tools import Tool

if TYPE_CHECKING:
    from zadan.engine.state import RoomState
    from zadan.tools.mcp_servers import McpConnection


class Toolbox:
    def __init__(self, state: RoomState, consent: Consent) -> None:
        self._state, self._consent = state, consent
        self._run_file = cache(run_file)
        self._built_in = BuiltIns(state)
        self._servers: dict[str, McpConnection] = {}
        self._told: set[str] = set()

    async def tools_for(self, character: Character, *, ask: bool) -> tuple[Tool, ...]:
        tools: dict[str, Tool] = {}
        # The built-in ones go last, so that the user's own get_schedule replaces zadan's.
        for entry in sorted(await self._entries(character, ask), key=self._is_built_in):
            for tool in await self._load_or_report(entry, character, ask):
                if tools.setdefault(tool.spec.name, tool) is not tool and not self._is_built_in(entry):
                    raise InvalidInput(f"Two tools are called {tool.spec.name}. Give each a name of its own.")
        return tuple(tools[name] for name in sorted(tools))  # One order keeps one cached prefix.

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers.values()))

    async def _entries(self, character: Character, ask: bool) -> list[Any]:
        setup = self._state.setup
        entries = [*self._state.given_tools, *setup.tools, *(["calendar"] if setup.calendars else [])]
        if account := acting.account():
            # A grant is the owner's agreement, and the only one that counts for an invited person.
            granted = (account.grants | FREE_TOOLS) - {CASTS, VOICE}
            return sorted({each for each in (*entries, *character.tools) if isinstance(each, str)} & granted)
        entries += [each for each in character.tools if await self._may(character, each, ask)]
        return [each for index, each in enumerate(entries) if each not in entries[:index]]

    async def _may(self, character: Character, entry: Any, ask: bool) -> bool:
        """Tell whether the user has agreed to a tool that only the cast names."""
        if not isinstance(entry, str) or self._consent.is_agreed(entry):
            return True
        if _is_file(entry):
            raise InvalidInput(
                f"The cast gives {character.name} the tool {entry}, but a cast can't load code. "
                "Pass it with --tool, or give it a name under [tools] in your settings."
            )
        if self._is_built_in(entry) and entry in CALENDAR and self._state.setup.calendars:
            return True
        if (reach := self._reach(entry)) and ask:
            await self._consent.seek_agreement(character, entry, reach)
        return not reach or self._consent.is_agreed(entry)

    def _reach(self, name: str) -> str | None:
        settings = self._state.settings
        if name in settings.tools:
            return f"runs {settings.tools[name]}"
        if name in settings.mcp_servers:
            return "uses your MCP server of that name"
        if name in REACH:
            return REACH[name]
        names = ", ".join([*REACH, *settings.tools, *settings.mcp_servers])
        raise InvalidInput(
            f"There is no tool called {name!r}. Choose from {names}, or pass --tool FILE.py:FUNCTION."
        )

    def _is_built_in(self, entry: Any) -> bool:
        settings = self._state.settings
        return (
            isinstance(entry, str)
            and entry in REACH
            and entry not in (*settings.tools, *settings.mcp_servers)
        )

    async def _load_or_report(self, entry: Any, character: Character, is_heard: bool) -> tuple[Tool, ...]:
        """Go on without a tool that is out of reach. News waits for a round, when someone will hear it."""
        try:
            tools = await self._load(entry, character)
        except ToolError as error:
            if is_heard and str(error) not in self._told:
                self._told.add(str(error))
                self._state.publish(Notice(str(error), "error"))
            return ()
        is_search = entry == "web_search" and self._is_built_in(entry)
        if is_heard and is_search and (news := await in_thread(self._built_in.search().news_of_google)):
            self._state.publish(Notice(news))
        return tools

    async def _load(self, entry: Any, character: Character) -> tuple[Tool, ...]:
        state = self._state
        if callable(entry):
            return (function_tool(entry, state.zone),)
        if not isinstance(entry, str):
            raise InvalidInput(f"{entry!r} is not a tool. Pass a function, or the name of a tool.")
        location = state.settings.tools.get(entry, entry)
        if _is_file(location):
            function = await in_thread(partial(self._function_at, location))
            return (function_tool(function, state.zone, name="" if location == entry else entry),)
        if entry in state.settings.tools or Path(entry).is_absolute():
            return await in_thread(partial(self._skills_at, location, character))
        self._reach(entry)  # Refuses a name that is unknown.
        if entry in state.settings.mcp_servers:
            return await self._from_server(entry)
        return await in_thread(partial(self._built_in.named, entry))

    def _function_at(self, location: str) -> Callable[..., Any]:
        file, _, name = location.rpartition(":")
        function: Callable[..., Any] | None = self._run_file(Path(file).expanduser().resolve()).get(name)
        if not callable(function):
            raise InvalidInput(f"{file} has no function called {name!r}. Check the name after the colon.")
        return function

    def _skills_at(self, path: str, character: Character) -> tuple[Tool, ...]:
        from zadan.engine.skills.tools import skills_at

        if path.endswith(".py"):
            raise InvalidInput(f"The tool {path} names no function. Write it as FILE.py:FUNCTION.")
        # On the character's own model, since its arguments may hold what only that character heard.
        ask = partial(asking.ask, self._state, self._state.model(character.model))
        return skills_at(path, ask, self._state.zone)

    async def _from_server(self, name: str) -> tuple[Tool, ...]:
        if (server := self._state.settings.mcp_servers[name]).disabled:
            return ()
        module = await in_thread(partial(importlib.import_module, "zadan.tools.mcp_servers"))
        if name not in self._servers:
            self._servers[name] = module.McpConnection(name, server)
        return await self._servers[name].tools()


def _is_file(name: str) -> bool:
    return name.rpartition(":")[0].endswith(".py")
