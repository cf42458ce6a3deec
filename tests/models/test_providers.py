import json

import pytest

from tests.support.asking import KEY, ask, request
from tests.support.scripted import ScriptedModel
from tests.support.server import Error
from zadan.models import default_model, list_models, open_model, providers
from zadan.values.errors import InvalidInput, ModelError
from zadan.values.settings import Endpoint, Settings


def row(name):
    return next(row for row in providers(Settings()) if row.name == name)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gpt-6-luna", "names no provider"),
        ("", "names no provider"),
        ("opneai:gpt-6-luna", "no provider called 'opneai'.*openai"),
        ("ollama:", "names no model"),
        ("http://localhost:8000/v1", "not an address"),
    ],
)
def test_a_bad_spec_is_explained(spec, message):
    with pytest.raises(InvalidInput, match=message):
        open_model(spec, Settings())


def test_a_provider_may_be_spelt_as_its_makers_do():
    specs = [open_model(spec, Settings()).spec for spec in ("llama.cpp:a", "LM Studio: a", "Ollama:qwen3:4b")]

    assert specs == ["llamacpp:a", "lmstudio:a", "ollama:qwen3:4b"]


@pytest.mark.parametrize(
    ("spec", "environment", "message"),
    [
        ("openai:gpt-6-luna", {}, "Set OPENAI_API_KEY.*local:default"),
        ("anthropic:claude-haiku-5-5", {"OPENAI_API_KEY": KEY}, "Set ANTHROPIC_API_KEY"),
        ("azure:mine", {"AZURE_OPENAI_API_KEY": KEY}, "Set AZURE_BASE_URL"),
        ("vllm:a", {"VLLM_BASE_URL": "localhost:8000"}, "starts with http"),
        ("openai:gpt-6-luna", {"OPENAI_API_KEY": "“sk-1”"}, "Copy the key again"),
        ("openai:text-embedding-3-small", {}, "is an embedding model and can't chat"),
        ("ollama:nomic-embed-text", {}, "is an embedding model"),
        ("openai:text-davinci-003", {}, "retired. Use openai:gpt-6-luna"),
        ("openai:gpt-3.5-turbo-0613", {}, "retired"),
    ],
)
async def test_what_cannot_work_is_said_before_any_request(monkeypatch, spec, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    model = open_model(spec, Settings())

    with pytest.raises(ModelError, match=message):
        await model.prepare(print)


async def test_an_old_name_is_only_retired_where_the_server_has_dropped_it(served):
    _, model = served(["Tea?", Error(404, "The model does not exist")], "openai:gpt-3.5-turbo")

    assert (await ask(model)).text == "Tea?"
    with pytest.raises(ModelError, match=r"retired\. Use openai:gpt-6-luna"):
        await ask(model)


@pytest.mark.parametrize(
    ("name", "variable", "value", "address"),
    [
        ("anthropic", "ANTHROPIC_BASE_URL", "https://a.example/", "https://a.example/v1"),
        ("anthropic", "ANTHROPIC_BASE_URL", "https://a.example/v1/", "https://a.example/v1"),
        ("azure", "AZURE_OPENAI_ENDPOINT", "https://a.example/", "https://a.example/openai/v1"),
        ("ollama", "OLLAMA_BASE_URL", "http://a.example:11434", "http://a.example:11434/v1"),
        ("ollama", "OLLAMA_HOST", "a.example", "http://a.example:11434/v1"),
        ("ollama", "OLLAMA_HOST", "0.0.0.0:9000", "http://localhost:9000/v1"),
        ("ollama", "OLLAMA_HOST", "https://a.example", "https://a.example/v1"),
        ("openai", "OPENAI_BASE_URL", "https://me:secret@a.example/v1?key=secret", "https://a.example/v1"),
    ],
)
def test_an_address_is_taken_as_the_providers_own_tools_take_it(monkeypatch, name, variable, value, address):
    monkeypatch.setenv(variable, value)

    assert row(name).address == address


def test_a_new_room_follows_the_keys_in_the_environment(monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)
    monkeypatch.setenv("GROQ_API_KEY", " ")
    assert (default_model(), row("gemini").key_set) == ("local:default", True)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert default_model() == "anthropic:claude-haiku-5-5"
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert default_model() == "openai:gpt-6-luna"


async def test_each_server_gets_only_its_own_key_and_outlives_the_others(served, monkeypatch):
    (first, mirel), (second, _), (third, _) = served(), served(), served()
    monkeypatch.setenv("WORK_KEY", "work-key\n")
    endpoints = {
        "work": Endpoint(base_url=second.url, key_variable="WORK_KEY"),
        "groq": Endpoint(base_url=third.url),
    }
    monkeypatch.setenv("GROQ_API_KEY", KEY)
    tobin, oda = (open_model(spec, Settings(endpoints=endpoints)) for spec in ("work:b", "groq:c"))

    for model, temperature in ((mirel, 0), (tobin, 1), (oda, 2)):
        await ask(model, sampling={"temperature": temperature})
    second.stop()

    sent = [server.requests[0] for server in (first, second, third)]
    assert [(r.body["model"], r.body["temperature"], r.headers.get("Authorization")) for r in sent] == [
        ("test", 0, f"Bearer {KEY}"),
        ("b", 1, "Bearer work-key"),
        ("c", 2, None),
    ]
    with pytest.raises(ModelError, match="Cannot connect to work"):
        await ask(tobin)
    assert (await ask(mirel)).text == "Okay."


LOADED = {"key": "m", "max_context_length": 99, "loaded_instances": [{"config": {"context_length": 7000}}]}


@pytest.mark.parametrize(
    ("provider", "path", "page"),
    [
        ("ollama", "/api/ps", {"models": [{"name": "m:latest", "context_length": 7000}]}),
        ("lmstudio", "/api/v1/models", {"models": [LOADED]}),
        ("llamacpp", "/props", {"default_generation_settings": {"n_ctx": 7000}}),
        ("vllm", "/v1/models", {"data": [{"id": "other"}, {"id": "m", "max_model_len": 7000}]}),
        ("groq", "/v1/models", {"data": [{"id": "m", "context_window": 7000}]}),
        ("mistral", "/v1/models", {"data": [{"id": "m", "max_context_length": 7000}]}),
        ("openrouter", "/v1/models", {"data": [{"id": "m", "context_length": 7000}]}),
        ("anthropic", "/v1/models/m", {"max_input_tokens": 7000}),
        ("gemini", "/v1/models/m", {"inputTokenLimit": 7000}),
    ],
)
async def test_the_window_is_looked_up_once_where_it_is_published(served, monkeypatch, provider, path, page):
    monkeypatch.setattr("zadan.models.catalogue.HOSTED_PATIENCE", 60)
    server, model = served(spec=f"{provider}:m", pages={path: page})

    await model.prepare(print)
    await model.prepare(print)

    assert (model.abilities.window, len(server.lookups)) == (7000, 1)


async def test_ollama_is_held_to_its_default_window_until_the_model_is_loaded(served):
    server, model = served(spec="ollama:m", pages={"/api/ps": {"models": []}})

    await ask(model)
    assert model.abilities.window == 4096
    server.pages["/api/ps"] = {"models": [{"name": "m", "context_length": 32768}]}
    await ask(model)
    assert model.abilities.window == 32768


@pytest.mark.parametrize(
    "pages", [{}, {"/props": []}, {"/props": {"default_generation_settings": {"n_ctx": "x"}}}]
)
async def test_a_window_that_cannot_be_found_is_no_error(served, pages):
    _, model = served(spec="llamacpp:m", pages=pages)

    assert ((await ask(model)).text, model.abilities.window) == ("Okay.", None)


async def test_openai_is_asked_nothing_but_the_question(served):
    server, model = served(spec="openai:gpt-6-luna")

    await ask(model)

    assert (server.lookups, model.abilities.window) == ([], 922_000)


async def test_only_chat_models_are_listed(served):
    served(pages={"/v1/models": {"data": [{"id": name} for name in ("b", "text-embedding-3-small", "a")]}})

    assert await list_models("openai", Settings()) == ["a", "b"]


async def test_debug_shows_the_real_request_and_the_response_without_the_key(served):
    logged = []
    server, model = served(["Tea?"], debug=logged.append)

    await ask(model)

    asked, answered = json.loads(json.dumps(logged))
    assert (asked["request"], answered["response"]["text"]) == (server.requests[0].body, "Tea?")
    assert KEY not in str(logged)


async def test_debug_works_for_an_embedded_model_too(monkeypatch):
    monkeypatch.setattr("zadan.models.local.open_local", lambda name, threads: ScriptedModel(["Tea?"]))
    logged = []

    await ask(open_model("local:default", Settings(), logged.append))

    asked, answered = json.loads(json.dumps(logged))
    assert asked["request"]["prompt"]["system"] == request().prompt.system
    assert answered["response"]["text"] == "Tea?"
