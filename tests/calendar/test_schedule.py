import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from zadan.tools.calendar import check, sources
from zadan.values.errors import InvalidInput, ToolError

DENTIST = "UID:1|SUMMARY:歯医者|LOCATION:渋谷|DTSTART:20270106T000000Z|DTEND:20270106T010000Z"
COUNTS = {
    "apple_icloud": 1577,
    "google_holidays": 111,
    "google_allday_override": 606,
    "google_override_first": 3,
    "google_until_is_date": 13,
    "google_exdate_is_date": 8,
    "google_last_friday_moved": 62,
    "google_x_wr_timezone": 2,
    "outlook_eastern": 1,
    "outlook_new_zealand": 53,
    "outlook_biweekly_exdates": 51,
    "outlook_customized_zone": 1,
    "outlook_allday_moved": 24,
    "outlook_until_floating": 2,
    "thunderbird_cancelled": 2,  # The third is cancelled.
    "sabredav_exdate_utc": 6,
}


@pytest.mark.parametrize(("name", "count"), COUNTS.items())
def test_real_exports_give_their_known_counts(shared, calendars, name, count):
    result = calendars(shared / f"samples/ics/{name}.ics", zone="UTC").get_schedule("2000-01-01..2026-12-31")
    assert f": {count} event" in result
    assert "missing" not in result


def test_tomorrow_morning_is_the_persons_own(ics, calendars):
    path = ics(DENTIST, "UID:2|SUMMARY:Lunch|DTSTART:20270106T030000Z")
    assert calendars(path).get_schedule("明日の午前中") == (
        "Wed 2027-01-06 00:00-12:00 (Asia/Tokyo): 1 event\n- Wed 2027-01-06 09:00-10:00: 歯医者 (at 渋谷)"
    )


def test_a_day_written_as_its_first_moment_is_the_whole_day(ics, calendars):
    assert "歯医者" in calendars(ics(DENTIST)).get_schedule("2027-01-06T00:00:00")


def test_an_unclear_phrase_is_a_question(ics, calendars):
    with pytest.raises(ToolError, match=r"Ask the user: .*2027-01-08 or .*2027-01-15"):
        calendars(ics()).get_schedule("next Friday")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Honolulu"])
def test_all_day_and_floating_events_stay_on_their_day_in_every_zone(ics, calendars, zone):
    path = ics("SUMMARY:Holiday|DTSTART;VALUE=DATE:20270111", "SUMMARY:Pills|DTSTART:20270111T233000")
    days = [calendars(path, zone=zone).get_schedule(f"2027-01-{day}") for day in (10, 11, 12)]
    assert ["no events" in day for day in days] == [True, False, True]
    assert "all day: Holiday\n- Mon 2027-01-11 23:30: Pills" in days[1]


def test_a_series_keeps_its_hour_across_a_clock_change_and_includes_its_last_day(ics, calendars):
    path = ics("SUMMARY:Run|DTSTART;TZID=America/New_York:20270313T210000|RRULE:FREQ=DAILY;UNTIL=20270314")
    result = calendars(path, zone="America/New_York").get_schedule("March")
    assert re.findall(r"03-(\d+ \S+): Run", result) == ["13 21:00", "14 21:00"]


def test_a_long_event_shows_on_its_middle_days(ics, calendars):
    path = ics("SUMMARY:Trip|DTSTART;VALUE=DATE:20261230|DTEND;VALUE=DATE:20270110")
    assert "Wed 2026-12-30 to Sat 2027-01-09, all day: Trip" in calendars(path).get_schedule("today")


def test_one_files_private_zone_does_not_move_anothers_events(ics, calendars):
    def in_zone(offset, name):
        rules = (
            f"BEGIN:STANDARD|DTSTART:16010101T000000|TZOFFSETFROM:{offset}|TZOFFSETTO:{offset}|END:STANDARD"
        )
        header = f"BEGIN:VTIMEZONE|TZID:Mine|{rules}|END:VTIMEZONE|" if offset else ""
        return ics(f"SUMMARY:{name}|DTSTART;TZID=Mine:20270106T100000", name=name, header=header)

    result = calendars(in_zone("+0900", "a"), in_zone("+0800", "b"), in_zone("", "c")).get_schedule(
        "tomorrow"
    )
    assert "10:00: a\n" in result
    assert "11:00: b" in result
    assert "10:00: c (its time zone is unknown" in result


@pytest.mark.parametrize(
    "timing",
    [
        "DTSTART:soon",
        "DTEND:20270106T000000Z",
        "DTSTART:20270106T000000Z|DTEND:later",
        "DTSTART:20200106T000000Z|RRULE:FREQ=SOMETIMES",
        "DTSTART:20200106T000000Z|RRULE:FREQ=SECONDLY",
        "DTSTART:20200106T000000Z|RRULE:FREQ=SECONDLY;BYSETPOS=2",
        "DTSTART:20200106T000000Z|RRULE:FREQ=DAILY;INTERVAL=0",
        "DTSTART:20200106T000000Z|RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
    ],
)
def test_a_broken_or_endless_event_is_named_and_the_rest_are_shown(ics, calendars, timing):
    result = calendars(ics(f"UID:9|SUMMARY:Odd|{timing}", DENTIST)).get_schedule("tomorrow")
    assert "may be missing: 'Odd'" in result
    assert "歯医者" in result


def test_events_that_only_share_an_id_are_both_shown(ics, calendars):
    assert "2 events" in calendars(ics(DENTIST, DENTIST.replace("歯医者", "Gym"))).get_schedule("tomorrow")


def test_an_event_in_two_calendars_is_shown_once(ics, calendars):
    assert "1 event\n" in calendars(ics(DENTIST), ics(DENTIST, name="home.ics")).get_schedule("tomorrow")


def test_a_long_list_is_cut_with_a_note(ics, calendars):
    result = calendars(ics("SUMMARY:Walk|DTSTART:20200101T070000|RRULE:FREQ=DAILY")).get_schedule("this year")
    assert "365 events\nNote: Only the first 50" in result
    assert result.count("Walk") == 50


def test_a_change_is_noticed_even_with_the_same_size_and_time(ics, calendars):
    path = ics(DENTIST)
    opened, before = calendars(path), path.stat()
    assert "歯医者" in opened.get_schedule("tomorrow")
    ics(DENTIST.replace("歯医者", "美容院"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "美容院" in opened.get_schedule("tomorrow")


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\r\n", b"\n"),
        lambda data: data.replace(b"\r\n", b" \r"),
        lambda data: data.replace(b"\r\n", b"\r\n\r\n"),
        lambda data: data.replace(b"VCALENDAR", b"vcalendar").replace(b"DTSTART", b"dtstart"),
        lambda data: data.replace(b"\xe6\xad", b"\xe6\r\n \xad"),
    ],
    ids=["bom", "lf", "trailing spaces and cr", "blank lines", "lower case", "folded inside a character"],
)
def test_a_file_reads_alike_however_it_was_saved(ics, calendars, save):
    path = ics(DENTIST)
    path.write_bytes(save(path.read_bytes()))
    assert "09:00-10:00: 歯医者" in calendars(path).get_schedule("tomorrow")


def test_start_up_names_what_is_wrong_with_a_source(ics, tmp_path):
    path = ics(DENTIST)
    check(str(path))
    for content, cause in [(path.read_bytes()[:-9], "cut short"), (b"Subject,Date", "not an iCalendar")]:
        path.write_bytes(content)
        with pytest.raises(InvalidInput, match=cause):
            check(str(path))
    with pytest.raises(InvalidInput, match="Can't read"):
        check(str(tmp_path / "absent.ics"))
    with pytest.raises(InvalidInput, match="http, https or webcal"):
        check("ftp://127.0.0.1/calendar.ics")


@pytest.fixture
def feed(ics):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = 0, 200, ics(DENTIST, name="feed").read_bytes()
        server.url = f"http://127.0.0.1:{server.server_port}/private-s3cret/basic.ics"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_subscription_is_fetched_once_and_is_read_only(feed, calendars):
    opened = calendars(feed.url)
    assert "歯医者" in opened.get_schedule("tomorrow")
    assert "no events" in opened.get_schedule("today")
    assert (feed.requests, opened.writable) == (1, False)
    with pytest.raises(ToolError, match="read-only"):
        opened.add_event("Gym", "tomorrow 3pm")


@pytest.mark.parametrize(("status", "cause"), [(404, "answered 404"), (200, "not an iCalendar")])
def test_a_failed_subscription_is_reported_without_its_address(feed, ics, calendars, status, cause):
    feed.status, feed.body = status, feed.url.encode()
    with pytest.raises(ToolError, match=cause) as error:
        calendars(feed.url).get_schedule("tomorrow")
    beside_a_file = calendars(feed.url, ics(DENTIST)).get_schedule("tomorrow")
    assert cause in beside_a_file
    assert "歯医者" in beside_a_file
    assert "s3cret" not in f"{error.value} {beside_a_file}"


def test_a_subscription_over_the_size_limit_is_refused(feed, calendars, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 50)
    with pytest.raises(ToolError, match="over the limit"):
        calendars(feed.url).get_schedule("tomorrow")
