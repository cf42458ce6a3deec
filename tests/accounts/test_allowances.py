"""What an invited person may use of the owner's, and how much."""

import json
import sys

import pytest

from tests.accounts.community import Community, command, following, make_room, ok, share
from tests.support.server import Calls, Hang, Text
from tests.tools import notes_server
from tests.web.serving import lines_of, say_and_wait

CHAT = {"model": "friends", "messages": [{"role": "user", "content": "John, hi."}]}


def spent(person):
    return ok(person.get("/api/me"))["account"]["spent"]


def offered(model):
    return {tool["function"]["name"] for tool in model.requests[-1].body.get("tools", ())}


def test_the_rate_is_each_persons_own_and_shared_by_their_tokens(server, ben):
    browser = server.browser_of("Ana")
    script = server.client(ok(browser.post("/api/me/tokens", json={"name": "script"}))["token"])
    server.allow("Ana", rate=3)

    answers = [
        browser.get("/api/rooms"),
        script.get("/v1/models"),
        script.post("/v1/chat/completions", json=CHAT),
    ]

    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 0 < int(answers[-1].headers["retry-after"]) <= 61
    assert ben.get("/api/rooms").is_success and browser.get("/").is_success


def test_a_spent_budget_refuses_whatever_calls_a_model_and_nothing_else(server, ana, ben, model):
    make_room(ana)
    ok(ana.patch("/api/rooms/cafe/practice", json={"practice": "Korean", "native": "en"}))
    server.allow("Ana", budget=20, grants=["voice"])
    say_and_wait(ana, "John, hello.")
    ok(ana.post("/v1/chat/completions", json=CHAT))
    assert spent(ana) == 24

    room = "/api/rooms/cafe"
    answers = [
        ana.post(f"{room}/messages", json={"text": "John, more."}),
        ana.post(f"{room}/retry"),
        ana.post(f"{room}/continue"),
        ana.post(f"{room}/practice/hints"),
        ana.post(f"{room}/messages/2/translation"),
        ana.post(f"{room}/dictation", content=b"sound"),
        ana.post(f"{room}/speech", json={"text": "Hi.", "language": "en", "voice": "any"}),
        command(ana, "/how good morning"),
        ana.post("/v1/chat/completions", json=CHAT),
        ana.post("/v1/chat/completions", json=CHAT | {"model": "room/cafe", "stream": True}),
    ]

    assert [answer.status_code for answer in answers] == [429] * 10
    assert all(0 < int(answer.headers["retry-after"]) <= 86_401 for answer in answers)
    assert len(model.requests) == 2 and lines_of(ana) == ["John, hello.", "Okay."]
    assert ana.get("/api/me/export").is_success and ben.post("/v1/chat/completions", json=CHAT).is_success


def test_a_budget_that_runs_out_in_a_round_ends_it_and_frees_the_room(server, ana):
    make_room(ana)
    server.allow("Ana", budget=5)
    answer = ana.post("/api/rooms/cafe/messages?wait=true", json={"text": "John and Emily, hello."})
    assert (answer.status_code, lines_of(ana)) == (429, ["John and Emily, hello.", "Okay."])
    server.allow("Ana", budget=100)
    assert say_and_wait(ana, "Emily?")["replies"]


def test_the_budget_starts_again_each_day(server, ana):
    ok(ana.post("/v1/chat/completions", json=CHAT))
    server.allow("Ana", budget=12)
    assert ana.post("/v1/chat/completions", json=CHAT).status_code == 429
    server.execute("UPDATE accounts SET day = day - 86400")
    ok(ana.post("/v1/chat/completions", json=CHAT))
    assert spent(ana) == 12


def test_the_coach_and_summaries_are_charged_too(server, ana, model):
    make_room(ana)
    model.script = [Text("Okay. " * 300)]
    ok(ana.patch("/api/rooms/cafe/practice", json={"practice": "English", "native": "ja"}))
    for number in range(12):
        say_and_wait(ana, f"John, yesterday I goes to the station number {number}. " + "It were far. " * 30)
    ok(command(ana, "/corrections"))
    ok(command(ana, "/summary update"))

    assert "Okay" in ok(command(ana, "/summary"))["text"]
    assert spent(ana) == 12 * len(model.requests) > 12 * 24


def test_a_guest_pays_for_their_own_lines(owner, ana, ben):
    make_room(ana)
    say_and_wait(ben, "John, hello.", share(ana, ben, "Ben"))
    assert (spent(ana), spent(ben)) == (0, 12)


def test_only_the_servers_model_is_ever_asked(owner, ana, model):
    make_room(ana)
    cast = {"characters": [{"name": "Mirel", "model": "openai:dear"}]}
    refused = [
        ana.post("/api/rooms", json={"model": "openai:dear"}),
        ana.post("/api/rooms", json={"model": "local:default"}),
        ana.post("/api/rooms", json={"cast": cast}),
        ana.put("/api/rooms/cafe/cast", json=cast),
        ana.patch("/api/rooms/cafe", json={"model": "openai:dear"}),
        ana.get("/api/models/openai"),
        command(ana, "/model openai:dear"),
    ]
    ok(command(ana, "/practice Korean"))
    refused.append(command(ana, "/practice coach openai:dear"))
    card = "[[character]]\nname = 'Mirel'\nmodel = 'openai:dear'"
    say_and_wait(ana, "Hello.", ok(ana.post("/api/imports?name=c.toml", content=card))["rooms"][0])
    make_room(owner, "grand", model="openai:dear")
    ok(ana.post(f"/api/rooms/{share(owner, ana, 'Ana', 'grand')}/fork", json={"name": "mine"}))
    say_and_wait(ana, "John, hello.", "mine")

    assert [answer.status_code for answer in refused] == [403] * 8
    assert {request.body["model"] for request in model.requests} == {"test"} and not model.lookups
    assert "API_KEY" not in ana.get("/api/models").text


@pytest.fixture
def equipped(model, home, tmp_path):
    """A server whose owner has a profile, a card, a calendar and tools."""
    home.mkdir(exist_ok=True)
    (tmp_path / "tools.py").write_text('def open_door() -> str:\n    """Open it."""\n    return "open"\n')
    (tmp_path / "own.ics").write_text("BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\nEND:VCALENDAR\n")
    card = {
        "name": "Tutor",
        "description": "Teaches {{user}}. {{persona}}",
        "personality": "",
        "first_mes": "",
    }
    (tmp_path / "tutor.json").write_text(json.dumps(card))
    tool = json.dumps(f"{tmp_path / 'tools.py'}:open_door")
    (home / "settings.toml").write_text(
        f'[user]\nname = "Mako"\nabout = "Lives at 12 Elm."\n[tools]\ndoor = {tool}'
    )
    options = {"calendars": [str(tmp_path / "own.ics")], "tools": ["door"]}
    with Community(casts=[str(tmp_path / "tutor.json")], options=options) as server:
        yield server


def test_tools_and_the_calendar_are_the_owners_until_granted(equipped, model):
    ana = equipped.person("Ana")
    make_room(ana, cast={"characters": [{"name": "John", "tools": ["calculator", "read_page", "door"]}]})
    make_room(equipped.api, cast="friends")
    shared = share(equipped.api, ana, "Ana")

    say_and_wait(equipped.api, "John, hello.")
    assert offered(model) == {"door", "get_schedule", "add_event"}
    say_and_wait(ana, "John, hello.", shared)
    assert offered(model) == set()
    ok(ana.post("/v1/chat/completions", json=CHAT))
    assert offered(model) == set()
    say_and_wait(ana, "John, hello.")
    assert offered(model) == {"calculator"}
    assert "own.ics" not in ana.get("/api/rooms/cafe/export?format=zadan").text

    equipped.allow("Ana", grants=["calendar", "door"])
    say_and_wait(ana, "John, hello.")
    assert offered(model) == {"calculator", "door", "get_schedule", "add_event"}


def test_casts_are_the_owners_until_granted_and_never_bring_the_owners_profile(equipped, model):
    ana = equipped.person("Ana")
    assert "tutor" not in ana.get("/api/casts").text + ana.get("/v1/models").text
    assert ana.post("/api/rooms", json={"cast": "tutor"}).status_code == 404

    equipped.allow("Ana", grants=["casts"])
    for cast in ("tutor", "friends", {"characters": [{"name": "Oda"}]}):
        say_and_wait(ana, "Hello.", make_room(ana, "", cast=cast)["name"])

    asked = "".join(request.text for request in model.requests) + ana.get("/api/casts").text
    assert "Teaches Ana" in asked and "Mako" not in asked and "Elm" not in asked


def test_speech_models_are_the_owners_until_granted(ana):
    make_room(ana)
    say_and_wait(ana, "John, hello.")
    assert ana.post("/api/rooms/cafe/dictation", content=b"sound").status_code == 403
    assert [each["voice"] for each in ok(ana.get("/api/rooms/cafe/messages/2/utterances"))] == [None]


def test_an_mcp_server_is_the_owners_until_granted_and_again_once_taken_back(model, home):
    home.mkdir(exist_ok=True)
    program = f"command = {json.dumps(sys.executable)}\nargs = [{json.dumps(notes_server.__file__)}]"
    (home / "settings.toml").write_text(f"[mcpServers.notes]\n{program}\nenv = {{OWNER = 'Mako'}}")
    model.script = [Calls(("notes_read", {})), "Done."]
    with Community() as server:
        ana = server.person("Ana")
        make_room(ana, cast={"characters": [{"name": "John", "tools": ["notes"]}]})

        def results():
            model.requests.clear()
            return [use["result"] for use in say_and_wait(ana, "Read them.")["replies"][0]["tools"]]

        assert "Mako: []" not in results() and not offered(model)
        server.allow("Ana", grants=["notes"])
        assert results() == ["Mako: []"]
        server.allow("Ana", grants=[])
        assert "Mako: []" not in results() and not offered(model)


def test_a_long_answer_is_charged_as_it_comes_and_ends_with_the_budget(server, ana, model):
    long = "and so on, " * 1000
    model.script = [Text(long), hanging := Hang(long, "Ω. ", then="More. " * 1000)]
    ok(ana.post("/v1/chat/completions", json=CHAT))
    assert spent(ana) == 12  # The model's own count replaces the estimate.
    server.allow("Ana", budget=2000)
    make_room(ana)

    with following(ana) as events:
        events.until("Resync")
        ok(ana.post("/api/rooms/cafe/messages", json={"text": "John, go on for ever."}))
        events.until_text("Ω")
        assert ana.post("/v1/chat/completions", json=CHAT).status_code == 429
        hanging.release()
        assert "budget" in events.until("RoundFinished")[-1]["error"]

    assert lines_of(ana)[-1].startswith(long)


def test_a_person_can_follow_only_so_many_streams_at_once(server, owner, ana, ben, monkeypatch):
    monkeypatch.setattr("zadan.web.open_streams.MOST_EACH", 2)
    make_room(ana), make_room(ben), make_room(owner)
    with following(ana), ana.stream("GET", "/api/rooms/cafe/utterances"):
        for path in ("events", "utterances"):
            with ana.stream("GET", f"/api/rooms/cafe/{path}") as refused:
                assert refused.status_code == 429 and b"2 event streams" in refused.read()
        with following(ben), following(owner), following(owner), following(owner):
            assert say_and_wait(ana, "John, hello.")["replies"]

    def can_follow():
        with ana.stream("GET", "/api/rooms/cafe/events") as answer:
            return answer.is_success

    assert any(can_follow() for _ in range(200))
