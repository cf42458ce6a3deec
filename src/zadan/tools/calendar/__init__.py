"""The calendar tools, `get_schedule` and `add_event`, over .ics files and subscriptions."""

from zadan.tools.calendar.calendars import Calendars
from zadan.tools.calendar.sources import check

__all__ = ["Calendars", "check"]
