"""A day's schedule from a large calendar: the first question, later ones, and the libraries used directly.

The calendar has 10,000 events (or the number given) over five years, one in twenty a weekly series without
end. Each later question is about a different day, up to a year ahead, and the slowest is shown. The peer
parses the file with icalendar and asks recurring-ical-events, which is what a function of one's own would do.
Times are CPU seconds, with imports left out.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from zadan.tools.calendar import Calendars

ZONE = ZoneInfo("Asia/Tokyo")
NOW = datetime(2027, 1, 5, tzinfo=ZONE)


def calendar(count: int) -> str:
    dice = random.Random(1)
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number in range(count):
        start = NOW + timedelta(days=dice.randrange(-4 * 365, 365), hours=dice.randrange(8, 20))
        lines += ["BEGIN:VEVENT", f"UID:{number}", f"SUMMARY:Meeting {number}", "DURATION:PT1H"]
        lines += [f"DTSTART;TZID={ZONE}:{start:%Y%m%dT%H%M%S}"]
        lines += ["RRULE:FREQ=WEEKLY"] * (number % 20 == 0) + ["END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


def seconds(function: Callable, *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def peer(path: Path) -> list:
    query = recurring_ical_events.of(icalendar.Calendar.from_ical(path.read_bytes()))
    return query.between(NOW, NOW + timedelta(days=1))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.ics"
        path.write_bytes(calendar(int(sys.argv[1]) if sys.argv[1:] else 10_000).encode())
        direct = seconds(peer, path)
        ask = Calendars([str(path)], ZONE, lambda: NOW).get_schedule
        first = seconds(ask, "today")
        later = [seconds(ask, when) for when in ("tomorrow", "in 40 days", "300 days ago", "in 365 days")]
    rows = {
        "first question": first,
        "second": later[0],
        "slowest later": max(later),
        "libraries alone": direct,
    }
    for name, taken in rows.items():
        print(f"{name:16}{taken:8.3f} s{taken / first:8.3f} of the first")


if __name__ == "__main__":
    main()
