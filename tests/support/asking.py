"""Asking a model one thing, and gathering what comes back."""

from typing import NamedTuple

from zadan.models import open_model
from zadan.values.events import Notice
from zadan.values.model import Finish, Request, Restart, Sampling
from zadan.values.prompt import Prompt, ToolResult, ToolStep, Turn
from zadan.values.settings import Settings
from zadan.values.tools import ToolSpec

KEY = "sk-secret-0123456789"
WEATHER = ToolSpec("weather", "The weather in a city.", {"type": "object", "properties": {"city": {}}})
TURNS = (
    Turn("user", "Mako: Hello."),
    Turn("assistant", "Dr. Oda: Good morning."),
    Turn("user", "Mako: And you?"),
    Turn("assistant", "ひなた: おはよう。"),
    Turn("user", "Mako: Tea?"),
)


class Reply(NamedTuple):
    text: str
    finish: Finish
    notices: list[str]


def request(*, turns=TURNS, tail="", steps=(), prefill="", sampling=None, **fields):
    prompt = Prompt(system="The rules.", turns=turns, tail=tail, steps=steps, prefill=prefill)
    return Request(prompt, Sampling(**sampling or {}), **fields)


def step_after(reply):
    results = tuple(ToolResult(call, f"result of {call.id}") for call in reply.finish.calls)
    return ToolStep(reply.text, results, reply.finish.opaque)


async def ask(model, **fields):
    await model.prepare(print)
    *chunks, finish = [chunk async for chunk in model.stream(request(**fields))]
    assert isinstance(finish, Finish)
    return Reply(shown(chunks), finish, [chunk.text for chunk in chunks if isinstance(chunk, Notice)])


def shown(chunks):
    text = ""
    for chunk in chunks:
        text = "" if isinstance(chunk, Restart) else text + chunk if isinstance(chunk, str) else text
    return text


def model_at(server, monkeypatch, spec="openai:test", debug=None):
    provider = spec.partition(":")[0].upper()
    monkeypatch.setenv(f"{provider}_BASE_URL", server.url)
    monkeypatch.setenv(f"{provider}_API_KEY", KEY)
    return open_model(spec, Settings(), debug)
