import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.server import Hang
from tests.web.serving import Served, say_and_wait
from zadan import Room
from zadan.web.api.live_markdown import RENDERS_PER_CHARACTER, LiveMarkdown

CAFE = "/api/rooms/cafe"


def reply_in(events):
    """Put the reply together as a client would."""
    text = ""
    for event in events:
        if event["type"] == "Resync":
            text = event["reply"]["text"] if event["reply"] else ""
        elif event["type"] == "TextDelta":
            text += event["text"]
    return text


def test_a_round_arrives_in_order(served):
    with served.events("cafe") as events:
        events.until("Resync")
        say_and_wait(served.api, "John?")
        kinds = [event["type"] for event in events.until("RoundFinished")]
    assert kinds == ["MessageAdded", "MessageStarted", "TextDelta", "MessageFinished", "RoundFinished"]


@pytest.mark.parametrize("last_id", ["resumed", None, "another-3", "nonsense"])
def test_a_reader_that_comes_back_in_mid_reply_gets_it_whole_and_once(served, model, last_id):
    model.script = [reply := Hang("One two three", then=" four five.")]
    with served.events("cafe") as events:
        events.until("Resync")
        served.api.post(f"{CAFE}/messages", json={"text": "John?"})
        before = events.until("TextDelta")

    with served.events("cafe", events.last_id if last_id == "resumed" else last_id) as again:
        after = [] if last_id == "resumed" else again.until("Resync")
        reply.release()
        after += again.until("RoundFinished")

    assert reply_in(before + after) == "One two three four five."
    resyncs = [event for event in after if event["type"] == "Resync"]
    expected = [] if last_id == "resumed" else [["John?"]]
    assert [[line["text"] for line in each["messages"]] for each in resyncs] == expected


def test_an_id_that_is_too_old_gets_a_resync(served, monkeypatch):
    monkeypatch.setattr("zadan.web.feed.LOG_LENGTH", 3)
    served.api.post("/api/rooms", json={"name": "short"})
    with served.events("short") as events:
        events.until("Resync")
    say_and_wait(served.api, "John?", room="short")
    with served.events("short", events.last_id) as again:
        [resync] = again.until("Resync")
    assert [line["text"] for line in resync["messages"]] == ["John?", "Okay."]


def test_a_forgotten_line_is_not_replayed(served):
    with served.events("cafe") as events:
        events.until("Resync")
    say_and_wait(served.api, "John, the pot holds saffron.")
    served.api.delete(f"{CAFE}/messages/1")
    with served.events("cafe", events.last_id) as again:
        assert "saffron" not in str(again.until("Resync"))


def test_a_reader_that_falls_behind_is_caught_up_by_resyncs(served, model, monkeypatch):
    monkeypatch.setattr("zadan.web.reader.MAX_BACKLOG", 0)
    model.script = [reply := Hang("One two three", then=" four.")]
    with served.events("cafe") as events:
        served.api.post(f"{CAFE}/messages", json={"text": "John?"})
        while reply_in(events.until("Resync")) != "One two three":
            pass
        reply.release()
        events.until("RoundFinished")
        assert events.until("Resync")[-1]["messages"][-1]["text"] == "One two three four."


def test_another_servers_reply_shows_while_it_is_written(served, model):
    model.script = [reply := Hang("One two three", then=" four.")]
    with Served() as other, served.events("cafe") as events:
        other.api.post(f"{CAFE}/messages", json={"text": "John?"})
        while not (now := events.until("Resync")[-1])["reply"]:
            pass
        assert now["elsewhere"] and now["reply"]["text"].startswith("One two")
        reply.release()
        while (now := events.until("Resync")[-1])["busy"]:
            pass
    assert [line["text"] for line in now["messages"]] == ["John?", "One two three four."]


def test_a_write_by_another_process_is_told_even_if_a_send_notices_it_first(served, monkeypatch):
    monkeypatch.setattr("zadan.web.watching.POLL_SECONDS", 60)
    with served.events("cafe") as events:
        events.until("Resync")
        with Room("cafe") as terminal:
            terminal.append("Emily", "From the terminal.")
        say_and_wait(served.api, "John?")
        assert events.until("Resync")[-1]["messages"][0]["text"] == "From the terminal."


def test_erasing_a_room_stops_its_round_and_tells_its_readers(served, model):
    model.script = [reply := Hang("One two three")]
    with served.events("cafe") as events:
        events.until("Resync")
        served.api.post(f"{CAFE}/messages", json={"text": "John?"})
        events.until("TextDelta")
        served.api.delete(CAFE)
        events.until("RoomRemoved")
    assert reply.abandoned.wait(10)
    assert served.api.post("/api/rooms", json={"name": "cafe"}).status_code == 201
    assert served.api.get(f"{CAFE}/messages").json()["messages"] == []


@given(st.lists(st.text("a *\n`", min_size=1, max_size=4), min_size=1), st.integers(1, 100))
def test_rendering_a_growing_reply_costs_no_more_than_a_multiple_of_its_length(pieces, times):
    markdown, so_far, rendered = LiveMarkdown(), "", 0
    for piece in pieces * times:
        so_far += piece
        if text := markdown.add(piece):
            assert text == so_far
            rendered += len(text)
    assert rendered <= RENDERS_PER_CHARACTER * len(so_far)
