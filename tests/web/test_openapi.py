import base64
import re
from pathlib import Path

import jsonschema

from tests.support.server import Calls
from tests.web.serving import png
from zadan.web.routes import API, ROUTES

CAFE = "/api/rooms/cafe"
JSON = "application/json"


class Checked:
    """Makes requests by an operation's name, and holds each request and answer against the document."""

    def __init__(self, api):
        self.api, self.document = api, api.get("/api/openapi.json").json()
        paths = self.document["paths"].items()
        self.operations = {
            each["operationId"]: (verb, path, each) for path, verbs in paths for verb, each in verbs.items()
        }
        self.unused = set(self.operations)

    def check(self, value, content):
        jsonschema.Draft202012Validator(
            content["schema"] | {"components": self.document["components"]}
        ).validate(value)

    def __call__(self, operation_id, body=None, content=None, may_fail=False, **values):
        verb, path, operation = self.operations[operation_id]
        self.unused.discard(operation_id)
        assert values.keys() <= {each["name"] for each in operation["parameters"] if each["in"] != "header"}
        if body is not None:
            self.check(body, operation["requestBody"]["content"][JSON])
        query = {name: value for name, value in values.items() if f"{{{name}}}" not in path}
        answer = self.api.request(
            verb, path.format(room="cafe", **values), params=query, json=body, content=content
        )
        assert answer.is_success or may_fail, answer.text
        promised = operation["responses"][str(answer.status_code) if answer.is_success else "default"].get(
            "content", {}
        )
        assert bool(answer.content) == bool(promised)
        if JSON in promised:
            self.check(answer.json(), promised[JSON])
            return answer.json()
        return None


def practise(call, model):
    model.script = ["기차 train"]
    call("change_practice", {"practice": "Korean", "native": "en", "scene": "hotel"})
    for name in ("practice_choices", "get_practice", "open_talk", "review"):
        call(name)
    for name in ("translate", "explain", "reading"):
        call(name, message=1)
    card = call("save_word", {"word": "기차"})["id"]
    model.script = ["기차를 놓쳤어요."]
    call("hints")
    call("how_to_say", {"text": "I missed the train."})
    call("grade_card", {"rating": "good"}, card=card)
    for name in ("list_cards", "export_cards", "progress"):
        assert call(name) != []
    call("remove_card", card=card)


def administer(call):
    call("invite", {"name": "Ana"})
    call("allow", {"rate": 5, "grants": ["voice"]}, name="Ana")
    call("add_guest", {"name": "Ana"})
    call("make_token", {"name": "script"})
    for name in ("list_people", "export_own"):
        call(name)
    call("remove_token", token=call("own_account")["tokens"][0]["id"])
    for name in ("remove_guest", "revoke", "erase_person"):
        call(name, name="Ana")
    call("erase_own", may_fail=True)


def test_the_document_is_true_of_every_route(served, model):
    model.script, model.pages = (
        [Calls(("calculator", {"expression": "1+1"})), "Two."],
        {"/v1/models": {"data": [{"id": "m"}]}},
    )
    call, picture = Checked(served.api), base64.b64encode(png()).decode()
    cast = call("get_cast")
    cast["characters"][0] |= {"avatar": f"data:image/png;base64,{picture}", "tools": ["calculator"]}
    call("put_cast", cast)
    with served.events("cafe", display=True) as events:
        seen = events.until("Resync")
        call("send", {"text": "John, 1+1?", "pictures": [{"name": "sum.png", "data": picture}]}, wait=True)
        seen += events.until("RoundFinished")
        for name in ("retry", "go_on"):
            call(name)
            seen += events.until("RoundFinished")
    for event in seen:
        call.check(event, call.operations["follow"][2]["responses"]["200"]["content"]["text/event-stream"])
    for name in ("describe_api", "casts", "commands", "models", "list_rooms", "get_room", "export", "stop"):
        call(name)
    for name in ("mind", "avatar", "card"):
        call(name, character="John")
    call("models_of_provider", provider="openai")
    assert call("search", q="two")
    call("list_messages", display=True, limit=2)
    call("picture", message=1, index=0)
    call("run_command", {"text": "/cast"})
    practise(call, model)
    call("change_presence", {"muted": True}, character="Emily")
    call("change_room", {"memory": "buffer"})
    call("edit_message", {"text": "John, 2+2?"}, message=1)
    call("move_head", {"message": 1})
    call("forget_message", message=1)
    call("decide", {"call_id": "gone", "answer": "no"}, may_fail=True)
    call("fork_room", {"name": "copy"})
    call("create_room", {"cast": "korean"})
    call("import_file", content='{"author": "Oda", "text": "Hi."}', name="log.jsonl")
    administer(call)
    call("remove_room")

    tested_elsewhere = {each.name for each in API if not each.handler.__module__.startswith("zadan.web.api")}
    assert call.unused - tested_elsewhere == {"follow"}
    assert len(call.operations) == len(API)
    assert [route for route in ROUTES if route.path.startswith("/api")] == API


def test_the_manual_lists_every_route():
    manual = (Path(__file__).parents[2] / "docs" / "http-api.md").read_text("utf-8")
    for endpoint in API:
        path = re.sub(r"\{\w+\}", "[A-Z]+", endpoint.path.replace("/api/rooms/{room}", "ROOM"))
        assert re.search(f"`{endpoint.method} {path}[`?]", manual), endpoint.path
