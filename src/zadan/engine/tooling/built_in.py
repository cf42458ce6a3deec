"""The tools that come with zadan. Each imports its libraries only when it is asked for."""

from functools import cache
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from zadan.tools.functions import function_tool
from zadan.values.errors import ToolError
from zadan.values.tools import Tool, Traits

if TYPE_CHECKING:
    from zadan.engine.state import RoomState
    from zadan.tools.calendar import Calendars
    from zadan.tools.search import Search

# What each reaches, in the words of the question about giving it to a cast.
REACH = {
    "calculator": None,
    "calendar": "reads your calendar and asks to add events",
    "get_schedule": "reads your calendar",
    "add_event": "asks to add events to your calendar",
    "web_search": "sends searches to the web",
    "read_page": "fetches web pages",
}
CALENDAR = ("calendar", "get_schedule", "add_event")

_CLOSED = Traits(outside=False, sends="nothing")
_LOOKS_UP = Traits(sends="nothing")  # Only in a place that the user chose, though strangers write there.
_BOOKS = Traits(changes=True, outside=False, sends="nothing", quotes_dates=True)


class BuiltIns:
    """Its methods import and read files, so they are called on a thread."""

    def __init__(self, state: RoomState) -> None:
        self._state = state
        self._calendars = cache(_open_calendars)  # They keep what they have parsed.

    def named(self, name: str) -> tuple[Tool, ...]:
        zone = self._state.zone
        if name == "calculator":
            from zadan.tools.calculator import calculator

            return (function_tool(calculator, zone, traits=_CLOSED),)
        if name == "read_page":
            from zadan.tools.pages import read_page

            return (function_tool(read_page, zone, traits=Traits(sends="url")),)
        if name == "web_search":
            return (function_tool(self.search().web_search, zone, traits=_LOOKS_UP),)
        return tuple(tool for tool in self._calendar_tools(zone) if name in ("calendar", tool.spec.name))

    def search(self) -> Search:
        from zadan.tools.search import Search

        return Search(self._state.settings.search)

    def _calendar_tools(self, zone: ZoneInfo) -> list[Tool]:
        if not (sources := self._state.setup.calendars or self._state.settings.calendars):
            raise ToolError("The calendar tools have no calendar to use. Pass --calendar FILE.ics.")
        calendars = self._calendars(sources, zone)
        tools = [function_tool(calendars.get_schedule, zone, traits=replace(_LOOKS_UP, quotes_dates=True))]
        if calendars.writable:
            tools += [
                function_tool(calendars.add_event, zone, traits=_BOOKS, preview=calendars.preview_event)
            ]
        return tools


def _open_calendars(sources: tuple[str, ...], zone: ZoneInfo) -> Calendars:
    from zadan.tools.calendar import Calendars

    return Calendars(sources, zone)
