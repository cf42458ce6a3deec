"""Every route, walked by each kind of caller. Whatever is private to somebody else holds the word SECRET."""

import base64
import json
from urllib.parse import quote

import pytest

from tests.accounts.community import command, make_room, ok, share, unzipped
from tests.support.server import text_of
from tests.web.serving import png, say_and_wait
from zadan.commands import COMMANDS as SLASH_COMMANDS
from zadan.web.routes import ROUTES

SECRET = "xyzzy"
PICTURE = png("crimson")
ROOM = "/api/rooms/{room}"
MESSAGE = f"{ROOM}/messages/{{message}}"
CHARACTER = f"{ROOM}/characters/{{character}}"
CAST = {"characters": [{"name": "John"}, {"name": "Emily"}]}
COMMANDS = [
    *(f"/{command.name}" for command in SLASH_COMMANDS if command.name not in ("undo", "next")),
    *("/prompt Emily hi", "/translate 1", "/explain 1", "/explain train", "/reading 1", "/word train"),
]
FORMATS = ["text", "md", "html", "jsonl", "sillytavern", "zadan"]


def chat(model):
    return {"json": {"model": model, "messages": [{"role": "user", "content": "Emily, hello."}]}}


# Each route has the requests that it is sent, in this order. Those that destroy things come last.
WALK = {
    "GET /": [{}],
    "POST /": [{"data": {"token": "wrong"}}],
    "GET /static/{name:path}": [{"path": "/static/main.js"}],
    "GET /metrics": [{}],
    "GET /api/openapi.json": [{}],
    "GET /api/casts": [{}],
    "GET /api/commands": [{}],
    "GET /api/models": [{}],
    "GET /api/models/{provider}": [{}],
    "GET /api/search": [{"params": {"q": word}} for word in (SECRET, "yzz", "train")],
    "GET /api/rooms": [{}],
    "GET /api/people": [{}],
    "GET /api/me": [{}],
    "GET /api/me/export": [{}],
    "GET /api/practice": [{}],
    "GET /api/cards": [{}],
    "GET /api/cards/export": [{}],
    "GET /api/progress": [{}],
    "GET /v1/models": [{}],
    "GET /v1/models/{name:path}": [{"path": "/v1/models/room/{room}"}],
    f"GET {ROOM}": [{}],
    f"GET {ROOM}/export": [{"params": {"format": each, "private": True}} for each in FORMATS],
    f"GET {ROOM}/events": [{}],
    f"GET {ROOM}/utterances": [{}],
    f"GET {ROOM}/messages": [
        {"params": {"display": True}},
        {"params": {"before": 2}},
        {"params": {"since": 1}},
    ],
    f"GET {ROOM}/cast": [{}],
    f"GET {ROOM}/practice": [{}],
    f"GET {ROOM}/dictation": [{}],
    f"GET {MESSAGE}/pictures/{{index}}": [{}],
    f"GET {MESSAGE}/utterances": [{}],
    f"GET {MESSAGE}/reading": [{}],
    f"GET {CHARACTER}/mind": [{}, {"params": {"message": 2}}],
    f"GET {CHARACTER}/avatar": [{}],
    f"GET {CHARACTER}/card": [{"params": {"format": "json"}}],
    f"POST {MESSAGE}/translation": [{}],
    f"POST {MESSAGE}/explanation": [{}],
    f"POST {ROOM}/practice/hints": [{}],
    f"POST {ROOM}/practice/phrase": [{"json": {"text": "Hello."}}],
    f"POST {ROOM}/practice/words": [{"json": {"word": "train"}}, {"json": {"word": "a", "message": 1}}],
    f"POST {ROOM}/practice/review": [{}],
    f"POST {ROOM}/practice/opening": [{}],
    f"POST {ROOM}/dictation": [{"content": b"sound"}],
    f"POST {ROOM}/speech": [{"json": {"text": "Hello.", "language": "en", "voice": "any"}}],
    f"POST {ROOM}/commands": [{"json": {"text": each}} for each in COMMANDS],
    f"POST {ROOM}/fork": [{"json": {"name": "copy"}}, {"method": "GET", "path": "/api/me/export"}],
    f"POST {ROOM}/consent": [{"json": {"call_id": "1.1", "answer": "once"}}],
    f"POST {ROOM}/stop": [{}],
    f"POST {ROOM}/retry": [{}],
    f"POST {ROOM}/continue": [{"json": {"name": "Emily"}}],
    f"POST {ROOM}/messages": [{"json": {"text": "Emily, hi."}, "params": {"wait": True}}],
    f"PATCH {ROOM}": [{"json": {"memory": "buffer"}}],
    f"PATCH {ROOM}/practice": [{"json": {"level": "C1"}}],
    f"PATCH {CHARACTER}": [{"json": {"muted": True}}],
    f"PUT {ROOM}/head": [{"json": {"message": 1}}],
    f"PUT {MESSAGE}": [{"json": {"text": "Changed."}}],
    f"PUT {ROOM}/cast": [{"json": CAST}],
    f"POST {ROOM}/guests": [{"json": {"name": "Cho"}}],
    f"DELETE {ROOM}/guests/{{name}}": [{}],
    "POST /api/imports": [
        {"params": {"name": "a.toml", "into": "{room}"}, "content": "[[character]]\nname='A'"}
    ],
    "POST /api/rooms": [{"json": {"name": "new"}}],
    "POST /api/cards/{card}/grades": [{"json": {"rating": "good"}}],
    "POST /api/people": [{"json": {"name": "Cho"}}],
    "PATCH /api/people/{name}": [{"json": {"budget": 1}}],
    "POST /api/me/tokens": [{"json": {"name": "another"}}],
    "DELETE /api/cards/{card}": [{}],
    "DELETE /api/me/tokens/{token}": [{}],
    f"DELETE {MESSAGE}": [{}],
    f"DELETE {ROOM}": [{}],
    "POST /v1/chat/completions": [chat("room/{room}"), chat("friends")],
    "POST /api/people/{name}/revoke": [{}],
    "DELETE /api/people/{name}": [{}],
    "DELETE /api/me": [{}],
}


def walk(client, room="cafe"):
    """Give each request's route, its status, and all that came back. Ids are the first person's."""
    values = {"message": 1, "card": 1, "token": 2, "index": 0, "character": "John", "provider": "openai"}
    for route, requests in WALK.items():
        for request in requests:
            method, path = route.split()
            request = json.loads(json.dumps(request, default=bytes.decode).replace("{room}", room))
            path = request.pop("path", path).format(room=quote(room), name="Cho", **values)
            with client.stream(request.pop("method", method), path, **request) as answer:
                assert answer.status_code != 500, route
                yield route, answer.status_code, read(answer)


def read(answer):
    kind = answer.headers.get("content-type", "")
    if "event-stream" in kind:
        is_events = answer.url.path.endswith("/events")
        return next(line for line in answer.iter_lines() if "Resync" in line or not is_events)
    data = answer.read()
    if kind == "application/zip":
        return str(unzipped(data))
    return SECRET if data == PICTURE else data.decode(errors="replace")


def leaks(walked):
    return {route for route, _, text in walked if SECRET in text}


@pytest.fixture
def people(server, model, ana):
    """Ana, Ben and Cho. The model repeats a secret when it is asked for help with one, or as John."""

    def answer(body):
        text = text_of(body)
        return (
            f"네 ok {SECRET}." if SECRET in text and text.rfind("[Emily") <= text.rfind("[John") else "네 ok."
        )

    model.script = answer
    return ana, server.person("Ben"), server.person("Cho")


def furnish(host):
    cast = {
        "characters": [{"name": "John", "secret": SECRET, "instructions": SECRET}, {"name": "Emily"}],
        "user": {"about": f"Likes {SECRET}."},
    }
    make_room(host, cast=cast)
    ok(host.patch("/api/rooms/cafe/practice", json={"practice": "Korean", "native": "en"}))
    ok(command(host, f"/remember {SECRET}"))


def confide(person, room="cafe"):
    picture = {"name": f"{SECRET}.png", "data": base64.b64encode(PICTURE).decode()}
    say_and_wait(person, f"My train is {SECRET}.", room, to="John", pictures=[picture])
    ok(person.post(f"/api/rooms/{room}/practice/words", json={"word": SECRET, "meaning": "magic"}))
    ok(person.post("/api/me/tokens", json={"name": SECRET}))


def belongings(person):
    return unzipped(person.get("/api/me/export").content)


def test_the_walk_covers_every_route():
    routes = {
        f"{method} {route.path}"
        for route in ROUTES
        for method in getattr(route, "methods", ["GET"])
        if method != "HEAD"
    }
    assert routes == WALK.keys()


def test_the_walk_finds_a_persons_own_secrets(people):
    ana, *_ = people
    furnish(ana)
    confide(ana)

    walked = list(walk(ana))

    assert len(leaks(walked)) >= 15
    assert {route for route, status, _ in walked if status == 404} == {
        f"GET {CHARACTER}/avatar",
        f"POST {ROOM}/consent",
    }


@pytest.mark.parametrize(
    "caller", ["stranger", "wrong token", "invitation", "revoked token", "revoked browser"]
)
def test_without_a_valid_token_every_route_is_shut(server, people, model, caller):
    ana, *_ = people
    furnish(ana)
    confide(ana)
    revoked, browser = ana, server.browser_of("Ana")
    ok(server.api.post("/api/people/Ana/revoke"))
    clients = {
        "stranger": server.client(),
        "wrong token": server.client("zadan-wrong"),
        "invitation": server.client(server.link("Ben").rpartition("=")[2]),
        "revoked token": revoked,
        "revoked browser": browser,
    }
    asked = len(model.requests)

    walked = list(walk(clients[caller]))

    assert not leaks(walked)
    assert {route for route, status, _ in walked if status != 401} == {"GET /static/{name:path}"}
    assert len(model.requests) == asked


@pytest.mark.parametrize("case", ["no such room", "a room of the same name", "the owner's room", "as owner"])
def test_another_person_gets_and_changes_nothing(server, people, model, case):
    ana, ben, cho = people
    victim = server.api if case == "the owner's room" else ana
    walker = server.api if case == "as owner" else ben
    furnish(victim)
    confide(victim)
    if case == "a room of the same name":
        make_room(ben)
        ok(ben.patch("/api/rooms/cafe/practice", json={"practice": "Korean", "native": "en"}))
        say_and_wait(ben, "John, my train is late.")
    before, asked = belongings(victim), len(model.requests)

    walked = list(walk(walker))

    assert not leaks(walked)
    assert not [request for request in model.requests[asked:] if SECRET in request.text]
    assert belongings(victim) == before
    if case != "a room of the same name":
        assert {status for route, status, _ in walked if "{room}" in route} <= {404, 200}
        assert {route for route, status, _ in walked if "{room}" in route and status == 200} <= {
            f"POST {ROOM}/fork"  # Its second request is the person's own export.
        }
    if case != "as owner":
        owners = {status for route, status, _ in walked if "/people" in route or "/metrics" in route}
        assert owners == {403} and cho.get("/api/me").is_success


@pytest.mark.parametrize("walker", ["host", "guest", "former guest"])
def test_in_a_shared_room_nobody_gets_what_they_did_not_witness(server, people, walker):
    ana, ben, _ = people
    host = server.api
    if walker == "host":
        make_room(host, cast=CAST)
        ok(host.patch("/api/rooms/cafe/practice", json={"practice": "Korean", "native": "en"}))
    else:
        furnish(host)
    room = share(host, ana, "Ana")
    share(host, ben, "Ben")
    confide(ana, room)
    if walker == "former guest":
        ok(host.delete("/api/rooms/cafe/guests/Ben"))
    words = ok(ana.get("/api/cards"))

    walked = list(walk(host) if walker == "host" else walk(ben, room))

    assert not leaks(walked)
    assert ok(ana.get("/api/cards"))[0]["front"] == words[0]["front"]
    if walker != "host":
        assert SECRET in ok(ana.get(f"/api/rooms/{room}/messages"))["messages"][0]["text"]
        john = ok(host.get("/api/rooms/cafe"))["characters"][0]
        assert (john["muted"], ok(host.get("/api/rooms/cafe/cast"))["characters"][0]["secret"]) == (
            False,
            SECRET,
        )
