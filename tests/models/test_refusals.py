import asyncio

import pytest

from tests.support.asking import WEATHER, ask, step_after
from tests.support.server import Calls, Error, Raw, Text, chunk, ending, event, text_of
from zadan.values.errors import ModelError
from zadan.values.messages import Picture
from zadan.values.prompt import Turn

PICTURED = (Turn("user", "Mako: Look!", (Picture("cat.png", "image/png", b"cat"),)),)


def refusing(field, error):
    return lambda body: error if field in str(body) else "Tea?"


async def test_a_refused_setting_is_dropped_remembered_and_reported_once(served):
    error = Error(400, "Unsupported value: only the default (1) is supported.", param="temperature")
    server, model = served(refusing("temperature", error))
    sampling = {"temperature": 0, "top_p": 0.5}

    replies = await asyncio.gather(ask(model, sampling=sampling), ask(model, sampling=sampling))
    asked = len(server.requests)
    replies.append(await ask(model, sampling=sampling))

    [notice] = [notice for reply in replies for notice in reply.notices]
    assert "temperature" in notice
    assert server.requests[0].body["temperature"] == 0
    assert [later.body["top_p"] for later in server.requests[asked:]] == [0.5]


async def test_a_complaint_that_dropping_does_not_cure_costs_no_setting(served):
    server, model = served([Error(400, "Your text about temperature is flagged.")] * 2 + ["Tea?"])

    with pytest.raises(ModelError, match="flagged"):
        await ask(model, sampling={"temperature": 0.5})
    await ask(model, sampling={"temperature": 0.5})

    assert server.requests[-1].body["temperature"] == 0.5


EXTRA = {
    "object": "error",
    "message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]},
}


@pytest.mark.parametrize(
    ("spec", "field", "error"),
    [
        ("mistral:test", "stream_options", Error(422, EXTRA)),
        ("openai:gpt-6-luna", "prompt_cache", Error(400, "Unknown parameter: 'prompt_cache_options'.")),
        ("openai:gpt-6-luna", "reasoning_effort", Error(400, "'reasoning_effort' does not support 'none'.")),
        ("gemini:gemma", "'system'", Error(400, "Developer instruction is not enabled for models/gemma")),
    ],
)
async def test_what_the_user_never_asked_for_is_dropped_in_silence(served, spec, field, error):
    server, model = served(refusing(field, error), spec)

    assert (await ask(model))[::2] == ("Tea?", [])
    assert len(server.requests) == 2
    assert server.requests[1].text.startswith("The rules.\n\nMako: Hello.")


@pytest.mark.parametrize(
    ("name", "refused", "taken"),
    [("alias", "max_tokens", "max_completion_tokens"), ("gpt-4o", "max_completion_tokens", "max_tokens")],
)
async def test_the_reply_limit_moves_to_the_field_that_the_server_takes(served, name, refused, taken):
    server, model = served(
        refusing(refused, Error(400, f"Unsupported parameter: '{refused}'.")), f"openai:{name}"
    )

    await ask(model, sampling={"max_tokens": 50})

    assert [server.requests[0].body[refused], server.requests[1].body[taken]] == [50, 50]


async def test_a_limit_above_the_models_own_is_left_out(served):
    _, model = served(refusing("90000", Error(400, "max_tokens is too large: at most 16384.")))

    [notice] = (await ask(model, sampling={"max_tokens": 90000})).notices

    assert "max_tokens" in notice


async def test_a_limit_that_reasoning_used_up_is_raised_for_it(served):
    server, model = served([Raw(chunk({"reasoning": "Hm"}), ending("length")), "Tea?"])

    assert (await ask(model, sampling={"max_tokens": 20})).text == "Tea?"
    await ask(model, sampling={"max_tokens": 20})

    assert [sent.body["max_tokens"] for sent in server.requests] == [20, 4116, 4116]


async def test_stop_sequences_work_on_a_model_that_takes_none(served):
    server, model = served([Text("Tea?\nHu", "man: Yes.", pace=0.001)], "openai:gpt-6-luna")

    assert (await ask(model, sampling={"stop": ("\nHuman:",)}))[::2] == ("Tea?", [])
    assert "stop" not in server.requests[0].body


@pytest.mark.parametrize(
    "error",
    [
        Error(400, "registry.ollama.ai/library/gemma:2b does not support tools"),
        Error(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        Error(404, "No endpoints found that support tool use."),
        Error(500, "tools param requires --jinja flag"),
    ],
)
async def test_a_model_without_tools_still_answers(served, error):
    _, model = served(refusing("tools", error))

    reply = await ask(model, tools=(WEATHER,))

    assert (reply.text, model.abilities.calls_tools) == ("Tea?", False)
    assert "cannot call tools" in reply.notices[-1]


async def test_a_server_that_ignores_tool_choice_is_made_to_answer_in_words(served):
    server, model = served(lambda body: Calls(("weather", {})) if "tools" in body else "Mild.")

    steps = (step_after(await ask(model, tools=(WEATHER,))),)
    reply = await ask(model, tools=(WEATHER,), steps=steps, words_only=True)

    assert (reply.text, reply.finish.calls, model.abilities.calls_tools) == ("Mild.", (), True)
    assert server.requests[1].body["tool_choice"] == "none"
    assert "\n> result of call_0" in server.requests[2].body["messages"][-1]["content"]


async def test_a_refused_schema_is_asked_for_in_words(served):
    server, model = served(
        refusing("response_format", Error(400, "This response_format type is unavailable"))
    )

    await ask(model, schema={"enum": ["Mirel"]})

    assert server.requests[1].text.endswith('{"enum":["Mirel"]}')


async def test_a_model_that_refuses_pictures_is_told_of_them(served):
    server, model = served(refusing("image_url", Error(400, "This model does not support image input.")))

    [notice] = (await ask(model, turns=PICTURED)).notices

    assert (
        server.requests[0].body["messages"][1]["content"][0]["image_url"]["url"]
        == "data:image/png;base64,Y2F0"
    )
    assert "A picture was shown" in server.requests[1].text
    assert "pictures" in notice
    assert not model.abilities.sees


@pytest.mark.parametrize(
    "error",
    [
        Error(404, "This is not a chat model and thus not supported in v1/chat/completions.", param="model"),
        Error(400, "You must provide a chat template if the tokenizer does not define one."),
    ],
)
async def test_a_base_model_continues_a_text_that_ends_with_the_speakers_name(served, error):
    completion = Raw(event({"choices": [{"text": " Yes.", "finish_reason": "stop"}]}))
    server, model = served(lambda body: error if "messages" in body else completion)

    replies = [await ask(model, tail="A secret.", prefill="ひなた:") for _ in range(2)]

    assert [reply.text for reply in replies] == [" Yes."] * 2
    assert [sent.path for sent in server.requests] == ["/v1/chat/completions", *["/v1/completions"] * 2]
    body = server.requests[1].body
    assert body["prompt"].endswith("Mako: Tea?\n\nA secret.\n\nひなた:")
    assert (body["max_tokens"], model.abilities.calls_tools) == (256, False)


async def test_a_strict_server_needs_no_setting(served):
    server, model = served()

    await ask(model, tail="It is noon.", prefill="ひなた:")

    body = server.requests[0].body
    assert [message["role"] for message in body["messages"]] == ["system", *["user", "assistant"] * 2, "user"]
    assert all(message.keys() == {"role", "content"} for message in body["messages"])
    assert body["messages"][-1]["content"] == "Mako: Tea?\n\nIt is noon."
    assert body.keys() == {"model", "messages", "stream", "stream_options"}
    assert "Dr. Oda: Good morning." in text_of(body)
