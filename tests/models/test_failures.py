import asyncio
import json
import os
import subprocess
import sys
import time
from email.utils import formatdate

import pytest

from tests.support.asking import KEY, ask, request, shown
from tests.support.server import Cut, Error, Hang, ModelServer, Raw, event, text_chunks
from zadan.models import open_model, transport
from zadan.values.errors import ContextOverflow, ModelError
from zadan.values.model import Finish
from zadan.values.settings import Settings


@pytest.fixture
def waits(monkeypatch):
    """The seconds that this test's own loop was asked to sleep, without the sleeping."""
    asked, sleep = [], asyncio.sleep

    async def note(seconds):
        if seconds:
            asked.append(seconds)
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", note)
    return asked


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "2"}, 2),
        ({"Retry-After": "1.5"}, 1.5),
        ({"Retry-After": "9", "retry-after-ms": "300"}, 0.3),
    ],
)
async def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(served, waits, headers, seconds):
    _, model = served([Error(429, headers=headers), "Tea?"])

    reply = await ask(model)

    assert (reply.text, waits) == ("Tea?", [seconds])
    assert reply.notices == [f"openai:test is busy (429). Trying again in {seconds} s."]


async def test_the_wait_may_be_given_as_a_date(served, waits):
    _, model = served([Error(503, headers={"Retry-After": formatdate(time.time() + 100, usegmt=True)}), "Hi"])

    await ask(model)

    assert waits == [pytest.approx(90, abs=10)]


async def test_without_a_usable_header_the_wait_doubles(served, waits, monkeypatch):
    _, model = served([Error(500, headers={"Retry-After": "soon"}), Error(529), "Tea?"])
    monkeypatch.setattr(transport, "FIRST_WAIT", 0.5)

    await ask(model)

    assert 0.375 <= waits[0] <= 0.5
    assert 0.75 <= waits[1] <= 1


WALLET = {"type": "error", "error": {"type": "enforced_spend_limit_reached", "message": "Limit."}}


@pytest.mark.parametrize(
    ("answer", "tries", "message"),
    [
        (Error(408), 3, "refused"),
        (Error(429), 3, "limiting requests"),
        (Error(502, b"<html>Bad gateway</html>"), 3, r"failed \(502\)"),
        (Error(400, headers={"x-should-retry": "true"}), 3, "refused"),
        (Error(500, headers={"x-should-retry": "false"}), 1, "failed"),
        (Error(429, headers={"Retry-After": "121"}), 1, "limiting requests"),
        (Error(429, type="insufficient_quota", headers={"x-should-retry": "true"}), 1, "out of credit"),
        (Error(429, code="project_spend_limit_exceeded"), 1, "out of credit"),
        (Error(429, WALLET), 1, "out of credit"),
        (Error(402), 1, "out of credit"),
        (Error(401, f"Incorrect API key provided: {KEY}"), 1, "rejected the API key in OPENAI_API_KEY"),
        (Error(400, [{"error": {"code": 400, "message": "API key not valid."}}]), 1, "rejected the API key"),
        (Error(403, f"{KEY} may not\x1b[2J\ndo that"), 1, r"denied access: \[key\] may not\[2J do that"),
        (Error(404, "The model `test` does not exist"), 1, "no model called 'test'"),
        (Error(404, b"404 page not found"), 1, "most end in /v1"),
        (Error(400, "The model `test` has been decommissioned"), 1, "test is retired"),
        (Error(400, {"error": '"test" does not support chat'}), 2, "can't chat"),
        (Error(200, b"<html>Welcome</html>"), 1, "does not answer like a model server"),
        (Error(200, {"error": {"code": 402, "message": "Pay."}}), 1, "out of credit"),
    ],
)
async def test_each_failure_gets_its_own_message_and_only_passing_ones_are_retried(
    served, answer, tries, message
):
    logged = []
    server, model = served([answer], debug=logged.append)

    with pytest.raises(ModelError, match=message) as raised:
        await ask(model)

    assert len(server.requests) == tries
    assert KEY not in str(raised.value) + json.dumps(logged)


@pytest.mark.parametrize(
    ("answer", "window"),
    [
        (Error(400, "Input tokens exceed the configured limit of 922000 tokens."), 922000),
        (Error(400, "Too much.", code="context_length_exceeded"), None),
        (Error(400, "prompt is too long: 250000 tokens > 200000 maximum"), 200000),
        (Error(413, b""), None),
        (Error(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."), 8),
        (
            Error(400, {"object": "error", "message": "This model's maximum context length is 4096 tokens."}),
            4096,
        ),
        (Error(400, "Please reduce the length of the messages or completion."), None),
        (
            Error(400, "Prompt contains 40000 tokens, too large for model with 32768 maximum context length"),
            32768,
        ),
        (
            Error(400, "It exceeds the available context size", type="exceed_context_size_error", n_ctx=2048),
            2048,
        ),
        (Error(400, {"error": "The model is loaded with context length of only 4096 tokens"}), 4096),
        (Error(400, {"error": "Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)"}), 7424),
        (
            Error(200, {"error": "It is greater than the context length (n_keep: 10247 >= n_ctx: 4096)."}),
            4096,
        ),
        (Error(200, {"error": {"message": "Context size has been exceeded."}}), None),
        (Error(500, {"error": "prompt too long; exceeded max context length"}), None),
        (
            Error(429, "Request too large for gpt on tokens per min (TPM): Limit 30000, Requested 41000."),
            30000,
        ),
        (Raw(event({"error": {"message": "Your input exceeds the context window of this model."}})), None),
    ],
)
async def test_an_overflow_is_recognised_with_the_window_where_stated(served, answer, window):
    server, model = served([answer])

    with pytest.raises(ContextOverflow) as raised:
        await ask(model, sampling={"max_tokens": 50})

    assert (raised.value.window, len(server.requests)) == (window, 1)


@pytest.mark.parametrize(
    "broken",
    [
        Cut("Half a"),
        Cut("Half a", drop=True),
        Raw(
            *text_chunks(["Half a"]), event({"error": {"type": "overloaded_error", "message": "Overloaded"}})
        ),
        Raw(*text_chunks(["Half a"]), b"data: {garbled\n\n"),
    ],
)
async def test_a_broken_stream_is_started_again(served, broken):
    _, model = served([broken, "A whole reply."])

    assert (await ask(model)).text == "A whole reply."


async def test_a_stream_that_keeps_breaking_leaves_its_text_and_never_finishes(served):
    _, model = served([Cut("Half a"), Cut()])
    chunks = []

    with pytest.raises(ModelError, match="cut off"):
        async for chunk in model.stream(request()):
            chunks.append(chunk)

    assert shown(chunks) == "Half a"
    assert not any(isinstance(chunk, Finish) for chunk in chunks)


async def test_a_stopped_server_gets_one_message(served):
    server, model = served()
    server.stop()

    with pytest.raises(ModelError, match=f"Cannot connect to openai at {server.url}.*OPENAI_BASE_URL"):
        await anext(model.stream(request()))


async def test_a_redirect_is_not_followed(served):
    elsewhere, _ = served()
    _, model = served(
        [Error(307, headers={"Location": f"{elsewhere.url}/chat/completions"})], "anthropic:test"
    )

    with pytest.raises(ModelError, match="redirects"):
        await ask(model)
    assert elsewhere.requests == []


async def test_closing_a_stream_hangs_up(served):
    hang = Hang("Half a")
    _, model = served([hang])
    stream = model.stream(request())

    assert await anext(stream) == "Half a"
    await stream.aclose()

    assert await asyncio.to_thread(hang.abandoned.wait, 10)


async def test_streams_are_not_capped_and_connections_are_reused(served):
    hang = Hang("a")
    server, model = served([hang])
    streams = [model.stream(request()) for _ in range(150)]

    assert await asyncio.gather(*map(anext, streams)) == ["a"] * 150
    hang.release()
    for stream in streams:
        assert isinstance([chunk async for chunk in stream][-1], Finish)
    await ask(model)

    assert server.requests[-1].port in {earlier.port for earlier in server.requests[:-1]}


async def test_the_proxy_variables_are_honoured_except_for_this_computer(served, monkeypatch):
    proxy, _ = served(["By proxy."])
    _, direct = served(["Directly."])
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")

    assert (await ask(open_model("openai:test", Settings()))).text == "By proxy."
    assert proxy.requests[0].headers["Host"] == "models.invalid"
    assert (await ask(direct)).text == "Directly."


def test_a_script_needs_no_closing_and_imports_no_client_until_it_asks():
    script = """
import asyncio, sys
from tests.support.asking import Settings, ask, open_model
model = open_model("openai:test", Settings())
assert "aiohttp" not in sys.modules
print(asyncio.run(ask(model)).text, asyncio.run(ask(model)).text)
"""
    with ModelServer(["One.", "Two."]) as server:
        command = [sys.executable, "-W", "error::ResourceWarning", "-c", script]
        done = subprocess.run(command, env=os.environ | server.env, capture_output=True, text=True)

    assert (done.stdout, done.stderr) == ("One. Two.\n", "")
