import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import time_machine

from tests.support.server import Error, Hang
from tests.web.serving import Served, import_lines, lines_of, png, say_and_wait
from zadan import Room
from zadan.web.responses import segment

CAFE = "/api/rooms/cafe"
CARD = {"spec": "chara_card_v2", "data": {"name": "서윤", "description": "A baker.", "first_mes": "안녕!"}}


def test_a_line_is_acknowledged_once_it_is_stored_and_before_the_reply(api, model):
    model.script = [reply := Hang("One")]

    answer = api.post(f"{CAFE}/messages", json={"text": "Hello."})

    assert answer.status_code == 201
    with Room("cafe") as elsewhere:
        assert elsewhere.messages()[0].text == "Hello."
    reply.release()


def test_a_repeated_key_stores_one_line_and_gives_the_same_replies(api, model):
    def send(text="Hello."):
        return api.post(
            f"{CAFE}/messages?wait=true", json={"text": text, "to": "John"}, headers={"Idempotency-Key": "k"}
        )

    with ThreadPoolExecutor(5) as pool:
        answers = [future.result().json() for future in [pool.submit(send) for _ in range(5)]]

    assert sorted(answer["repeated"] for answer in answers) == [False] + [True] * 4
    assert all([reply["text"] for reply in answer["replies"]] == ["Okay."] for answer in answers)
    assert (lines_of(api), len(model.requests)) == (["Hello.", "Okay."], 1)
    assert send("Something else.").status_code == 409


def test_a_failed_model_is_reported_and_the_line_is_kept(api, model):
    model.script = [Error(401, "Bad key.")]
    answer = api.post(f"{CAFE}/messages?wait=true", json={"text": "John?"})
    assert (answer.status_code, lines_of(api)) == (502, ["John?"])


@pytest.mark.parametrize("name", ["喫茶/こもれび", "a/messages", '"<b>" 100%2F #?', ".."])
def test_a_room_can_have_any_name(api, name):
    api.post("/api/rooms", json={"name": name}).raise_for_status()
    say_and_wait(api, "John?", room=segment(name))
    assert api.get(f"/api/rooms/{segment(name)}").json()["name"] == name
    assert api.post("/api/rooms", json={"name": name}).status_code == 409


def test_bad_input_gets_one_clear_message(api):
    answers = [
        (400, "empty", api.post(f"{CAFE}/messages", json={"text": " "})),
        (400, "`text`", api.post(f"{CAFE}/messages", json={})),
        (400, "unknown field `whisper`", api.post(f"{CAFE}/messages", json={"text": "a", "whisper": "John"})),
        (400, "JSON", api.post(f"{CAFE}/messages", content=b'{"text": "\xff"}')),
        (400, "JSON", api.post(f"{CAFE}/messages", content=b"[" * 100_000)),
        (400, "limit", api.get(f"{CAFE}/messages?limit=0")),
        (400, "no q", api.get("/api/search")),
        (
            400,
            "not a picture",
            api.post(f"{CAFE}/messages", json={"text": "", "pictures": [{"name": "a", "data": "aGk="}]}),
        ),
        (404, "John, Emily", api.post(f"{CAFE}/messages", json={"text": "Psst", "to": "Oda"})),
        (404, "John, Emily", api.post(f"{CAFE}/messages", json={"text": "Psst", "to": ""})),
        (404, "no message", api.get(f"{CAFE}/messages?before={10**19}")),
        (404, "no room", api.get("/api/rooms/nowhere/messages")),
        (404, "no longer open", api.post(f"{CAFE}/consent", json={"call_id": "x", "answer": "once"})),
        (405, "openapi", api.put("/api/rooms")),
    ]
    for status, words, answer in answers:
        assert (answer.status_code, words in answer.json()["error"]["message"]) == (status, True), answer.text
    assert lines_of(api) == []


def test_older_messages_come_a_page_at_a_time(api):
    import_lines(api, "long", 120)
    pages = [api.get("/api/rooms/long/messages").json()]
    while pages[0]["more"]:
        pages.insert(0, api.get(f"/api/rooms/long/messages?before={pages[0]['messages'][0]['id']}").json())
    assert [len(page["messages"]) for page in pages] == [20, 50, 50]
    assert [line["text"] for page in pages for line in page["messages"]] == [f"Line {n}" for n in range(120)]


def test_a_renamed_character_keeps_its_past_and_its_old_name_is_free(api):
    say_and_wait(api, "The pot is blue.", to="John")
    cast = api.get(f"{CAFE}/cast").json()
    cast["characters"][0]["name"] = "Johnny"
    cast["characters"].append({"name": "John"})

    johnny, _, john = api.put(f"{CAFE}/cast", json=cast).json()["characters"]

    assert "The pot is blue." in api.get(f"{CAFE}/characters/{johnny['id']}/mind").json()["prompt"]
    assert "The pot is blue." not in api.get(f"{CAFE}/characters/{john['id']}/mind").json()["prompt"]


def test_a_new_character_does_not_inherit_what_a_removed_one_heard(api):
    say_and_wait(api, "The pot is blue.", to="John")
    cast = api.get(f"{CAFE}/cast").json()
    cast["characters"][0] = {"name": "Oda"}
    api.put(f"{CAFE}/cast", json=cast).raise_for_status()
    assert "The pot is blue." not in api.get(f"{CAFE}/characters/Oda/mind").json()["prompt"]


def test_cards_and_lorebooks_join_a_room_and_survive_the_editor(api, model):
    book = {"entries": {"0": {"key": ["dragon"], "content": "Dragons fear bread."}}}
    for name, content in (("seoyun.json", CARD), ("world.json", book)):
        api.post("/api/imports", params={"name": name, "into": "cafe"}, json=content).raise_for_status()

    api.put(f"{CAFE}/cast", json=api.get(f"{CAFE}/cast").json()).raise_for_status()

    assert say_and_wait(api, "서윤아, a dragon!")["replies"][0]["author"] == "서윤"
    assert "Dragons fear bread." in model.requests[0].text


def test_an_exported_room_imports_once(api):
    say_and_wait(api, "The pot is blue.", to="John")
    say_and_wait(api, "Emily, hello.")
    shared, whole = (api.get(f"{CAFE}/export?format={format}").text for format in ("md", "zadan"))
    before = lines_of(api)
    api.delete(CAFE).raise_for_status()

    for _ in range(2):
        assert api.post("/api/imports?name=room.json", content=whole).json()["rooms"] == ["cafe"]

    assert lines_of(api) == before
    assert "Emily, hello." in shared and "blue" not in shared


def test_an_import_names_the_lines_that_it_skipped(api):
    log = json.dumps({"name": "Oda", "mes": "Hi."}) + "\n{broken"
    assert "Line 2 was skipped" in api.post("/api/imports?name=log.jsonl", content=log).text


def test_a_picture_reaches_the_room_and_is_served_from_it(api):
    picture = {"name": "cat.png", "data": base64.b64encode(png()).decode()}
    [link] = say_and_wait(api, "", pictures=[picture])["message"]["pictures"]
    assert api.get(link["url"]).headers["content-type"] == "image/png"


@pytest.mark.parametrize(
    ("server", "browser", "shown"),
    [
        (None, "Asia/Tokyo", "5 January 2027, Asia/Tokyo"),
        ("America/Chicago", "Asia/Tokyo", "4 January 2027, America/Chicago"),
        ("UTC", "Etc/Unknown", "4 January 2027, UTC"),
    ],
)
def test_the_browsers_time_zone_is_used_unless_the_server_has_one(model, server, browser, shown):
    with time_machine.travel("2027-01-04T16:30Z"), Served(options={"timezone": server}) as served:
        served.api.post("/api/rooms", json={"name": "cafe"})
        served.api.headers["Time-Zone"] = browser
        say_and_wait(served.api, "John, what time is it?")
    assert shown in model.requests[0].text


def test_the_servers_model_is_for_new_rooms_only(api):
    with Served(options={"model": "openai:other"}) as later:
        assert later.api.post("/api/rooms").json()["model"] == "openai:other"
        assert later.api.get(CAFE).json()["model"] == "openai:test"


def test_idle_rooms_are_closed_and_a_busy_one_is_not(served, api, model, monkeypatch):
    monkeypatch.setattr("zadan.web.registry.MAX_OPEN", 3)
    model.script = [reply := Hang("One", then=" two.")]
    api.post(f"{CAFE}/messages", json={"text": "John?"})
    for _ in range(6):
        api.post("/api/rooms")

    names = [each.room.name for each in served.site.registry]
    assert len(names) == 3 and "cafe" in names
    reply.release()
    assert say_and_wait(api, "Thanks, John.")["message"]["id"] == 3
    assert lines_of(api)[1] == "One two."
