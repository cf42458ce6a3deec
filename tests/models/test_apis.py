"""Request bodies, held against the types in the makers' own SDKs."""

import collections.abc
import sys
import types
import typing

import pytest
import typing_extensions
from anthropic.types.message_create_params import MessageCreateParamsStreaming as MessagesBody
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming as ChatBody
from openai.types.completion_create_params import CompletionCreateParamsStreaming as CompletionsBody
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming as ResponsesBody

from tests.support.asking import TURNS, WEATHER, ask, step_after
from tests.support.server import Calls, Error, Raw, event
from zadan.models.apis import Call
from zadan.models.habits import guess
from zadan.models.servers import find_server
from zadan.values.errors import ModelError
from zadan.values.messages import Picture, Usage
from zadan.values.model import Request
from zadan.values.prompt import Prompt, Turn
from zadan.values.settings import Settings

EVERYTHING = {
    "turns": (*TURNS[:-1], Turn("user", "Mako: Look!", (Picture("cat.png", "image/png", b"cat"),))),
    "tail": "It is noon.",
    "tools": (WEATHER,),
    "schema": {"type": "object"},
    "sampling": {"temperature": 0, "top_p": 0.5, "max_tokens": 50, "presence_penalty": 1, "stop": ("END",)},
}


def fits(value, hint):
    """Check JSON against a type. Unlike pydantic, it looks inside an Iterable and allows no unknown key."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Required, typing.Annotated):
        return fits(value, arguments[0])
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, choice) for choice in arguments)
    if origin is typing.Literal:
        return value in arguments
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        return isinstance(value, list) and all(fits(item, arguments[0]) for item in value)
    if typing_extensions.is_typeddict(hint):
        fields = typing.get_type_hints(hint, vars(sys.modules[hint.__module__]), include_extras=True)
        required = {name for name, field in fields.items() if typing.get_origin(field) is typing.Required}
        whole = isinstance(value, dict) and required <= value.keys() <= fields.keys()
        return whole and all(fits(item, fields[name]) for name, item in value.items())
    return isinstance(value, (int, float) if hint is float else origin or hint)


def test_the_type_check_can_fail():
    body = {"model": "m", "stream": True, "messages": [{"role": "user", "content": "Hi"}]}

    assert fits(body, ChatBody)
    assert not fits(body | {"messages": [{"role": "user", "content": "Hi", "colour": 1}]}, ChatBody)
    assert not fits(body | {"messages": [{"role": "tool", "content": "Hi"}]}, ChatBody)
    assert not fits(body, MessagesBody)


def claude(*blocks):
    usage = {"input_tokens": 3, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100}
    events = [{"type": "message_start", "message": {"usage": usage}}]
    for index, (block, *deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
    events.append(
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 7}}
    )
    return Raw(*map(event, events), event({"type": "message_stop"}))


def response(*items, text="", **fields):
    usage = {"input_tokens": 123, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 100}}
    return Raw(
        event({"type": "response.reasoning_summary_text.delta", "delta": "Hm."}),
        event({"type": "response.output_text.delta", "delta": text}),
        *(event({"type": "response.output_item.done", "item": item}) for item in items),
        event(
            {
                "type": "response.incomplete" if fields else "response.completed",
                "response": {"usage": usage, **fields},
            }
        ),
    )


USE = {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}
THOUGHTFUL = claude(
    ({"type": "thinking", "thinking": ""}, {"thinking": "H"}, {"thinking": "m."}, {"signature": "c2ln"}),
    ({"type": "redacted_thinking", "data": "ZGF0YQ"},),
    ({"type": "text", "text": ""}, {"text": "Let me see."}),
    (USE, {"partial_json": '{"city":'}, {"partial_json": '"Kyoto"}'}),
)
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"}
CALL = {"type": "function_call", "call_id": "call_1", "name": "weather", "arguments": "{}"}


async def tool_loop(model):
    reply = await ask(model, **EVERYTHING)
    await ask(model, **EVERYTHING, steps=(step_after(reply),), words_only=True)
    return reply


@pytest.mark.parametrize(
    ("spec", "answer", "body_type"),
    [
        ("openai:gpt-6-luna", Calls(("weather", {"city": "Kyoto"})), ChatBody),
        ("groq:test", Calls(("weather", {}), text="Let me see."), ChatBody),
        ("openai:gpt-6-astra", response(REASONING, CALL), ResponsesBody),
        ("openai:gpt-6-astra", response(CALL, text="Let me see."), ResponsesBody),
        ("anthropic:claude-haiku-5-5", THOUGHTFUL, MessagesBody),
        ("anthropic:claude-haiku-4-5", claude((USE,)), MessagesBody),
    ],
)
async def test_request_bodies_fit_the_official_types(served, spec, answer, body_type):
    server, model = served([answer], spec)

    assert (await tool_loop(model)).finish.calls

    assert "result of" in str(server.requests[1].body)
    for sent in server.requests:
        assert fits(sent.body, body_type), sent.body


async def test_a_base_models_request_fits_the_official_type(served):
    server, model = served([Error(404, "This is not a chat model"), "Tea?"])

    await ask(model, **EVERYTHING)

    assert fits(server.requests[1].body, CompletionsBody)


async def test_claude_gets_its_own_key_no_temperature_and_its_thinking_back(served):
    server, model = served([THOUGHTFUL], "anthropic:claude-haiku-5-5")

    reply = await tool_loop(model)

    assert (reply.text, reply.finish.usage) == ("Let me see.", Usage(input=123, output=7, cached=100))
    assert any("temperature" in notice for notice in reply.notices)
    first, second = server.requests
    assert (first.path, "x-api-key" in first.headers, "Authorization" in first.headers) == (
        "/v1/messages",
        True,
        False,
    )
    assert second.body["messages"][:-2] == first.body["messages"]
    assert second.body["messages"][-2]["content"] == [
        {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "ZGF0YQ"},
        {"type": "text", "text": "Let me see."},
        USE | {"input": {"city": "Kyoto"}},
    ]


def marked(body, marker):
    contents = [body.get("system"), *(message["content"] for message in body["messages"])]
    return [part["text"] for parts in contents if isinstance(parts, list) for part in parts if marker in part]


@pytest.mark.parametrize(
    ("spec", "marker"),
    [
        ("openai:gpt-6-luna", "prompt_cache_breakpoint"),
        ("openai:gpt-5.6-terra", "prompt_cache_breakpoint"),
        ("anthropic:claude-haiku-5-5", "cache_control"),
        ("openrouter:anthropic/claude-haiku-5-5", "cache_control"),
    ],
)
async def test_cache_markers_stand_before_the_tail(served, spec, marker):
    server, model = served([claude() if spec.startswith("anthropic") else "Tea?"], spec)

    await ask(model, tail="It is noon.")
    await ask(model, turns=TURNS[:1], background=True)

    chat, one_off = (sent.body for sent in server.requests)
    assert marked(chat, marker) == ["The rules.", "Mako: And you?", "Mako: Tea?"]
    assert chat["messages"][-1]["content"][-1] == {"type": "text", "text": "It is noon."}
    assert marked(one_off, marker) == []


@pytest.mark.parametrize(
    "spec", ["openai:llama3", "openai:gpt-4o", "openrouter:openai/gpt-6-luna", "vllm:gpt-6-luna"]
)
async def test_other_servers_get_plain_strings_and_no_markers(served, spec):
    server, model = served(spec=spec)

    await ask(model, tail="It is noon.")

    assert "cache" not in str(server.requests[0].body)
    assert all(isinstance(message["content"], str) for message in server.requests[0].body["messages"])


async def test_luna_is_told_not_to_reason_so_that_it_takes_tools_and_a_temperature(served):
    server, model = served(spec="openai:gpt-6-luna")

    await ask(model, **EVERYTHING)

    body = server.requests[0].body
    assert (body["reasoning_effort"], body["temperature"], body["max_completion_tokens"]) == ("none", 0, 50)


async def test_a_model_that_always_reasons_uses_responses_for_tools_and_gets_its_reasoning_back(served):
    server, model = served(["Tea?", response(REASONING, CALL), response(text="Mild.")], "openai:gpt-6.1-sol")

    await ask(model)
    reply = await tool_loop(model)

    assert [sent.path for sent in server.requests] == ["/v1/chat/completions", *["/v1/responses"] * 2]
    assert (reply.text, reply.finish.usage) == ("", Usage(input=123, output=7, cached=100))
    output = {"type": "function_call_output", "call_id": "call_1", "output": "result of call_1"}
    assert server.requests[2].body["input"][-3:] == [REASONING, CALL, output]
    assert server.requests[2].body["store"] is False


@pytest.mark.parametrize(
    "complaint",
    [
        "This model is only supported in v1/responses and not in v1/chat/completions.",
        "Function tools with reasoning_effort are not supported for this model.",
        "This is not a chat model and thus not supported in the v1/chat/completions endpoint.",
    ],
)
async def test_an_unknown_model_moves_to_responses_when_the_server_says_so(served, complaint):
    def script(body):
        if "input" in body:
            return response(text="Tea?")
        return Error(
            404, complaint if "messages" in body else "Not supported in the v1/completions endpoint."
        )

    server, model = served(script)

    assert (await ask(model, tools=(WEATHER,))).text == "Tea?"
    asked = len(server.requests)
    await ask(model, tools=(WEATHER,))

    assert [len(sent.body["tools"]) for sent in server.requests[asked:]] == [1]


async def test_responses_report_a_limit_a_failure_and_a_cut(served):
    failed = {"type": "response.failed", "response": {"error": {"code": "invalid_prompt", "message": "No."}}}
    limited = response(text="Te", incomplete_details={"reason": "max_output_tokens"})
    cut = Raw(event({"type": "response.output_text.delta", "delta": "Te"}))
    _, model = served([limited, Raw(event(failed)), cut], "openai:gpt-5.2-pro")

    assert (await ask(model)).finish.reason == "length"
    with pytest.raises(ModelError, match="refused the request: No"):
        await ask(model)
    with pytest.raises(ModelError, match="cut off"):
        await ask(model)


@pytest.mark.parametrize(("provider", "store"), [("openai", {"store": False}), ("mistral", {})])
def test_openai_is_told_to_keep_no_copy_of_the_chat(provider, store, monkeypatch):
    monkeypatch.delenv(f"{provider.upper()}_BASE_URL", raising=False)
    habits = guess(find_server(provider, Settings()), "any")
    body = Call("any", Request(prompt=Prompt(system="", turns=TURNS)), habits, "").body

    assert {key: body[key] for key in body.keys() & {"store"}} == store
