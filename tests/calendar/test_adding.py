import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from icalendar import Calendar

from zadan.values.errors import ToolError

LUNCH = "UID:1|SUMMARY:Lunch|X-ODD;a=b:kept  as is|DTSTART:20270106T030000Z"


def events(path):
    return Calendar.from_ical(path.read_bytes()).walk("VEVENT")


def test_tomorrow_is_booked_by_the_persons_clock_and_shown_back(ics, calendars):
    path = ics()
    opened = calendars(path)
    shown = "Wed 2027-01-06 15:00-16:00: 歯医者 (Asia/Tokyo)"

    assert opened.preview_event(title="歯医者", when="明日の午後3時") == shown
    assert not events(path)
    assert opened.add_event("歯医者", "明日の午後3時") == f"Added: {shown}"
    assert [event.start for event in events(path)] == [datetime(2027, 1, 6, 6, tzinfo=UTC)]
    assert "15:00-16:00: 歯医者" in opened.get_schedule("tomorrow")


def test_what_was_agreed_before_midnight_is_what_is_saved(ics, calendars):
    now = datetime(2027, 1, 4, 14, 59, tzinfo=UTC)
    opened = calendars(ics(), now=lambda: now)
    agreed = opened.preview_event("Gym", "tomorrow 3pm")
    now = datetime(2027, 1, 4, 15, 1, tzinfo=UTC)
    assert opened.add_event("Gym", "tomorrow 3pm") == f"Added: {agreed}"


def test_the_same_event_is_added_once(ics, calendars):
    path = ics()
    calendars(path).add_event("Gym", "tomorrow 3pm")
    assert calendars(path).add_event(" gym", "2027-01-06T15:00").startswith("Already")
    assert len(events(path)) == 1


def test_days_without_a_time_make_an_all_day_event(ics, calendars):
    path = ics()
    calendars(path).add_event("Trip", "3월 20일부터 22일까지")
    assert b"DTSTART;VALUE=DATE:20270320\r\nDTEND;VALUE=DATE:20270323" in path.read_bytes()


@pytest.mark.parametrize("when", ["tomorrow morning", "next week", "tomorrow at 7", "1am", "soon"])
def test_a_vague_time_is_a_question_and_adds_nothing(ics, calendars, when):
    path = ics()
    with pytest.raises(ToolError, match="Ask the user"):
        calendars(path).add_event("Gym", when)
    assert not events(path)


@pytest.mark.parametrize("newline", [b"\r\n", b"\n"])
def test_every_other_byte_the_link_and_the_permissions_are_kept(ics, calendars, tmp_path, newline):
    path, link = ics(LUNCH), tmp_path / "link.ics"
    before = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\r\n", newline)
    path.write_bytes(before)
    path.chmod(0o640)
    link.symlink_to(path)

    calendars(link).add_event("Gym", "tomorrow 3pm")

    after = path.read_bytes()
    assert after[: after.rindex(b"BEGIN:VEVENT")] + after.rpartition(b"END:VEVENT" + newline)[2] == before
    assert (b"\r" in after) == (b"\r" in before)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o640)


@pytest.mark.parametrize(
    "title", ["a, b; c", r"C:\new\Notes 50%2C", "長い題名" * 30, "x\r\nEND:VEVENT\r\nBEGIN:VEVENT"]
)
def test_a_title_stays_text(ics, calendars, title):
    path = ics()
    calendars(path).add_event(title, "tomorrow 3pm", location=title)
    assert [(event["SUMMARY"], event["LOCATION"]) for event in events(path)] == [
        (" ".join(title.split()),) * 2
    ]


def test_an_empty_file_becomes_a_calendar(tmp_path, calendars):
    path = tmp_path / "new.ics"
    path.touch()
    assert "new.ics is an empty file" in calendars(path).get_schedule("tomorrow")
    calendars(path).add_event("Gym", "tomorrow 3pm")
    assert len(events(path)) == 1


def test_writers_at_once_lose_and_repeat_nothing(ics, calendars):
    path = ics()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: calendars(path).add_event(f"Task {n // 2}", "tomorrow 3pm"), range(12)))
    assert sorted(event["SUMMARY"] for event in events(path)) == [f"Task {n}" for n in range(6)]


def test_another_programs_change_during_the_write_is_kept(ics, calendars, monkeypatch):
    path = ics()
    monkeypatch.setattr(os, "fsync", lambda _: events(path) or ics(LUNCH))
    calendars(path).add_event("Gym", "tomorrow 3pm")
    assert [event["SUMMARY"] for event in events(path)] == ["Lunch", "Gym"]


def test_a_full_disk_leaves_the_file_as_it_was(ics, calendars, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = ics(LUNCH)
    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ToolError, match="No space"):
        calendars(path).add_event("Gym", "tomorrow 3pm")
    assert path.read_bytes() == before
    assert not list(path.parent.glob(".zadan-*"))
