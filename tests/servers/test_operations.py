import asyncio
import json
import logging
import signal

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.servers.running import CAFE, Running, say, until
from tests.support.postgres import PASSWORD
from tests.support.server import Error, Hang
from tests.web.serving import TOKEN, Served
from zadan.cli import run
from zadan.web.api.stream import Stream
from zadan.web.operations.logs import _Json

NOBODY = {"Authorization": ""}


@pytest.fixture
def served(model):
    with Served(public_url="https://chat.example.org") as server:
        server.api.post("/api/rooms", json={"name": "cafe"}).raise_for_status()
        yield server


def stored(server):
    return [(line["text"], line["status"]) for line in server.api.get(f"{CAFE}/messages").json()["messages"]]


def test_probes_need_no_token_and_metrics_need_the_owners(served):
    answers = [served.api.get(path, headers=NOBODY) for path in ("/healthz", "/readyz", "/metrics")]

    assert [answer.status_code for answer in answers] == [200, 200, 401]


def test_metrics_count_what_happened_and_no_request_adds_a_label_of_its_own(served):
    say(served, wait=True)
    for number in range(3):
        served.api.request(f"ODD{'X' * number}", f"/api/rooms/secret{number}")
        served.api.get(f"/secret{number}")
    text = served.api.get("/metrics").text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}

    assert values["zadan_requests_total", "POST", "/api/rooms/{room}/messages", "201"] == 1
    assert values["zadan_replies_total", "complete"] == values[("zadan_open_rooms",)] == 1
    assert values["zadan_tokens_total", "input"] == 10
    assert not any(word in text for word in ("cafe", "secret", "ODD"))


def test_behind_a_proxy_its_name_is_accepted_and_the_cookie_is_secure(served):
    def ask(host, origin):
        return served.api.get("/api/rooms", headers={"Host": host, "Origin": origin}).status_code

    signed_in = served.api.get(f"/?token={TOKEN}", headers={"Host": "chat.example.org"})

    assert "Secure" in signed_in.headers["set-cookie"]
    assert ask("chat.example.org", "https://chat.example.org") == 200
    assert ask("chat.example.org", "https://example.net") == ask("example.net", "https://example.net") == 403


@pytest.mark.parametrize(
    "address", ["chat.example.org", "https://example.org/chat", "https://a:b", "https://"]
)
def test_a_public_address_that_cannot_work_is_refused(address, capsys):
    assert run(["serve", "--port", "0", "--public-url", address]) == 1
    assert "https://chat.example.org" in capsys.readouterr().err


def test_sigterm_lets_a_reply_finish_and_the_logs_tell_no_secrets(model, url):
    model.script = [Error(400, "No Xylqorb."), reply := Hang("Xylqorb is ", then="safe.")]
    with Running("--db", url) as server:
        server.api.post("/api/rooms", json={"name": "cafe"}).raise_for_status()
        server.api.get(f"/?token={TOKEN}")
        server.api.post(f"{CAFE}/messages?wait=true", json={"text": "John, Xylqorb."})
        say(server, "John, is Xylqorb safe?")
        reply.reached.wait()
        server.process.send_signal(signal.SIGTERM)
        until(lambda: server.api.get("/readyz").status_code == 503)

        assert server.api.post(f"{CAFE}/messages", json={"text": "More."}).status_code == 503
        reply.release()
        assert server.process.wait(20) == 0
        output = server.printed + server.log

    with Served(db=url) as successor:
        assert stored(successor)[-1] == ("Xylqorb is safe.", "complete")
    events = {json.loads(line)["event"] for line in output.splitlines()[1:]}
    assert events >= {"started", "request", "round", "drained"}
    secrets = ("Xylqorb", "cafe", "John", TOKEN, PASSWORD, model.env["OPENAI_API_KEY"])
    assert [secret for secret in secrets if secret in output] == []


def test_a_reply_that_outlasts_the_drain_is_kept_as_interrupted(model, url, monkeypatch):
    monkeypatch.setattr("zadan.web.operations.draining.DRAIN_SECONDS", 0)
    model.script = [Hang("Well, I think ")]
    with Served(db=url) as server:
        server.api.post("/api/rooms", json={"name": "cafe"}).raise_for_status()
        with server.events("cafe") as events:
            events.until("Resync")
            say(server)
            events.until("TextDelta")
            server._server.drain()

            assert events.until("MessageFinished")[-1]["message"]["status"] == "interrupted"


def test_a_fault_is_logged_by_its_place_and_not_its_words():
    try:
        raise ValueError("Xylqorb")
    except ValueError as error:
        details = (ValueError, error, error.__traceback__)
        lines = [
            _Json().format(logging.LogRecord(name, logging.ERROR, "a.py", 1, message, arguments, details))
            for name, message, arguments in [("zadan", "Failed: %s", ("Xylqorb",)), ("mcp", "Xylqorb", ())]
        ]

    assert all("Xylqorb" not in line and "ValueError" in line and "test_operations" in line for line in lines)


def test_when_a_far_server_falls_silent_its_reply_is_interrupted_and_the_room_is_freed(model, url):
    model.script = [Hang("Well, I think "), "Next."]
    with Running("--db", url) as lost, Served(db=url) as other:
        other.api.post("/api/rooms", json={"name": "cafe"}).raise_for_status()
        say(lost)
        until(lambda: len(stored(other)) == 2)
        with other.events("cafe") as events:
            while events.until("Resync")[-1]["elsewhere"]:
                pass
            # Frozen, it gives no sign of death, just as a computer that has lost its power gives none.
            lost.process.send_signal(signal.SIGSTOP)
            while (resync := events.until("Resync")[-1])["busy"]:
                pass

        assert (resync["reply"], resync["messages"][-1]["status"]) == (None, "interrupted")
        assert say(other, wait=True)["replies"][0]["text"] == "Next."


def test_a_full_server_keeps_a_room_whose_reader_is_just_arriving(served, monkeypatch):
    def frames_after_tidying(stream, last_id, frames=Stream.frames):
        asyncio.get_running_loop().call_soon(served.site.registry.tidy)
        return frames(stream, last_id)

    monkeypatch.setattr("zadan.web.registry.MAX_OPEN", 0)
    monkeypatch.setattr(Stream, "frames", frames_after_tidying)
    with served.events("cafe") as events:
        events.until("Resync")

        assert [room.feed.is_watched for room in served.site.registry] == [True]
