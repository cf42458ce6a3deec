"""A tool of your own: any typed function with a docstring.

Run this file, or give the function to any cast:

    zadan chat --tool examples/own_schedule.py:get_schedule
"""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

WEEKLY = [  # Monday is 0.
    ({0, 1, 2, 3, 4}, time(9, 30), "朝会"),
    ({1, 3}, time(19), "英会話レッスン"),
    ({5, 6}, time(10), "ジョギング"),
]


@dataclass
class Appointment:
    title: str
    start: datetime


def get_schedule(start: datetime, end: datetime) -> list[Appointment]:
    """List the person's appointments in a period.

    Args:
        start: When the period begins.
        end: When it ends.
    """
    # Both arrive in the person's time zone, whatever the model wrote.
    days = [start.date() + timedelta(days=n) for n in range((end.date() - start.date()).days + 1)]
    appointments = (
        Appointment(title, datetime.combine(day, at, start.tzinfo))
        for day in days
        for weekdays, at, title in WEEKLY
        if day.weekday() in weekdays
    )
    return [each for each in appointments if start <= each.start < end]


if __name__ == "__main__":
    from zadan import Character, Room

    secretary = Character("葵", "てきぱきした秘書。", tools=[get_schedule])
    for message in Room("office", [secretary], db=":memory:").say("明日の午前中の予定を教えて"):
        print(f"{message.author}: {message.text}")
