import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.servers.running import CAFE, meet, say, until
from tests.support.postgres import shared_postgres
from tests.support.server import Calls, Hang, Text
from tests.web.serving import Served
from zadan import Room


@pytest.fixture
def pair(model, url):
    """Two servers on one database, which has the room "cafe"."""
    with Served(db=url) as one, Served(db=url) as other:
        one.api.post("/api/rooms", json={"name": "cafe"}).raise_for_status()
        meet(one, other)
        yield one, other


def words(seen):
    return "".join(event["text"] for event in seen if event["type"] == "TextDelta")


def without_numbers(seen):
    return [event | {"number": 0} for event in seen if event["type"] != "Resync"]


def test_a_reader_gets_the_same_events_from_either_server(pair, model):
    one, other = pair
    model.script = [Text("One ", "word ", "at ", "a ", "時.", pace=0.01)]
    with one.events("cafe") as here, other.events("cafe") as there:
        here.until("Resync"), there.until("Resync")
        for server in (one, other, one):
            say(server)
            seen = [events.until("RoundFinished") for events in (here, there)]

            assert without_numbers(seen[0]) == without_numbers(seen[1])
            assert words(seen[1]) == "One word at a 時."


def test_a_line_far_over_the_payload_limit_arrives_whole(pair):
    one, other = pair
    line = f"John, {os.urandom(20_000).hex()}"
    with other.events("cafe") as events:
        events.until("Resync")
        say(one, line)

        assert events.until("MessageAdded")[-1]["message"]["text"] == line


def test_a_reader_who_comes_in_the_middle_of_a_reply_misses_nothing(pair, model):
    one, other = pair
    model.script = [reply := Hang("Well, I think ", then="so.")]
    say(one)
    reply.reached.wait()
    with other.events("cafe") as events:
        while (resync := events.until("Resync")[-1])["elsewhere"]:
            pass
        reply.release()

        assert resync["busy"]
        assert resync["reply"]["text"] + words(events.until("RoundFinished")) == "Well, I think so."


def test_a_round_is_stopped_from_another_server(pair, model):
    one, other = pair
    model.script = [Hang("Well, I think "), "Next."]
    with one.events("cafe") as events:
        events.until("Resync")
        say(one)
        events.until("TextDelta")

        assert other.api.post(f"{CAFE}/stop").status_code == 204
        assert events.until("MessageFinished")[-1]["message"]["status"] == "interrupted"
    assert say(other, wait=True)["replies"][0]["text"] == "Next."


def test_a_question_is_shown_and_answered_on_another_server(pair, model, url, tmp_path):
    one, other = pair
    (calendar := tmp_path / "me.ics").write_text("BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")
    Room("cafe", calendars=[calendar], db=url).close()
    model.script = [Calls(("add_event", {"title": "Dentist", "when": "tomorrow at 3pm"})), "Booked."]
    with other.events("cafe") as events:
        events.until("Resync")
        say(one, "John, book the dentist.")
        call = events.until("ConsentRequested")[-1]["call_id"]

        assert other.api.post(f"{CAFE}/consent", json={"call_id": "x", "answer": "once"}).status_code == 404
        assert other.api.post(f"{CAFE}/consent", json={"call_id": call, "answer": "once"}).status_code == 204
        assert events.until("Resync")[-1]["questions"] == []
        events.until("RoundFinished")
    assert "Dentist" in calendar.read_text()


def test_lines_sent_to_both_servers_at_once_take_turns(pair):
    with ThreadPoolExecutor(6) as senders:
        list(senders.map(lambda number: say(pair[number % 2], f"John, {number}.", wait=True), range(6)))

    stored = pair[0].api.get(f"{CAFE}/messages").json()["messages"]
    assert [line["author"] for line in stored] == ["User", "John"] * 6


def test_a_draining_server_leaves_new_connections_to_the_other_and_finishes_its_reply(pair, model):
    one, other = pair
    model.script = [reply := Hang("Well, I think ", then="so.")]
    with other.events("cafe") as events:
        events.until("Resync")
        say(one)
        reply.reached.wait()
        one._server.drain()
        until(lambda: not one._server.servers[0].is_serving())
        reply.release()

        assert events.until("MessageFinished")[-1]["message"]["text"] == "Well, I think so."


def test_what_a_terminal_writes_and_another_server_erases_reaches_readers(pair, url):
    one, other = pair
    with other.events("cafe") as events:
        events.until("Resync")
        with Room("cafe", db=url) as room:
            room.append("Emily", "Psst.")

        assert events.until("Resync")[-1]["messages"][-1]["text"] == "Psst."
        one.api.delete(CAFE).raise_for_status()
        assert events.until("RoomRemoved")


def test_chat_travels_only_to_rooms_that_are_watched_elsewhere(pair, monkeypatch):
    one, other = pair
    link, heard = other.site.registry.relay.link, []
    monkeypatch.setattr(link, "_hear", lambda sender, item: heard.append(type(item).__name__))
    with one.events("cafe"):
        say(one, wait=True)
    heard_by_then = len(heard)
    until(lambda: "Watching" in heard[heard_by_then:])

    assert set(heard) <= {"Watch", "Watching"}


def test_two_installations_in_one_database_do_not_hear_each_other(pair):
    with Served(db=shared_postgres().new_database()) as stranger:
        until(lambda: stranger.site.registry.relay.link.name)
        with pair[1].events("cafe") as events:
            events.until("Resync")
            say(pair[0])
            events.until("RoundFinished")

        assert not stranger.site.registry.relay.peers


def test_an_outage_is_a_503_and_a_relayed_reply_carries_on_after_it(model, postgres):
    url = postgres.new_database()
    model.script = [reply := Hang("Well, I think ", then="so."), "Back."]
    with Served(db=url) as one, Served(db=url) as other:
        one.api.post("/api/rooms", json={"name": "cafe"}).raise_for_status()
        say(one)
        reply.reached.wait()
        postgres.crash()
        refused = other.api.post(f"{CAFE}/messages", json={"text": "Anyone?"})

        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert "Can't reach the database" in refused.json()["error"]["message"]
        assert [other.api.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]

        postgres.start()
        until(lambda: other.api.get("/readyz").is_success)
        with other.events("cafe") as events:
            while (resync := events.until("Resync")[-1])["elsewhere"]:
                pass
            reply.release()

            assert resync["reply"]["text"] + words(events.until("RoundFinished")) == "Well, I think so."
        assert say(other, wait=True)["replies"][0]["text"] == "Back."
