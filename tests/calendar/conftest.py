from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from zadan.tools.calendar import Calendars


@pytest.fixture
def ics(tmp_path):
    """Write a calendar whose events are each given as "PROPERTY|PROPERTY"."""

    def write(*events, name="work.ics", header=""):
        body = "".join(f"BEGIN:VEVENT|{event}|END:VEVENT|" for event in events)
        path = tmp_path / name
        path.write_bytes(
            f"BEGIN:VCALENDAR|VERSION:2.0|{header}{body}END:VCALENDAR|".replace("|", "\r\n").encode()
        )
        return path

    return write


@pytest.fixture
def calendars():
    """Calendars asked at 01:30 on Tuesday 5 January in Tokyo, when it is still Monday in UTC."""

    def open_them(*sources, zone="Asia/Tokyo", now=lambda: datetime(2027, 1, 4, 16, 30, tzinfo=UTC)):
        return Calendars([str(source) for source in sources], ZoneInfo(zone), now)

    return open_them
