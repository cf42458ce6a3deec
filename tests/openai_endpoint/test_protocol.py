import json
import os
import shutil
import subprocess

import openai
import pytest
from openai.types import Model
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from benchmarks.rig import PEERS_FOLDER
from tests.support.server import Cut, Error, Hang, Text
from tests.web.serving import TOKEN

USAGE = {"prompt_tokens": 30, "completion_tokens": 4, "prompt_tokens_details": {"cached_tokens": 20}}
TOOL = {"type": "function", "function": {"name": "clock", "parameters": {"type": "object"}}}
LLM = shutil.which("llm") or shutil.which("llm", path=PEERS_FOLDER / "bin")


def test_casts_and_rooms_are_listed_as_models(client, served):
    served.api.post("/api/rooms", json={"name": "港/朝"}).raise_for_status()
    names = [Model.model_validate(each.to_dict()).id for each in client.models.list()]
    assert (names[0], names[-1]) == ("quay", "room/港/朝")
    assert "friends" in names
    assert [client.models.retrieve(name).id for name in ("Quay", "room/港/朝")] == ["quay", "room/港/朝"]
    with pytest.raises(openai.NotFoundError):
        client.models.retrieve("room/elsewhere")


def test_each_reply_is_labelled_with_its_speaker(answer, model):
    model.script = ["Calm. Bram, is the cargo cleared?", "It is."]
    assert answer("Ines, how is the sea?") == "Ines: Calm. Bram, is the cargo cleared?\n\nBram: It is."


def test_a_completion_has_openais_shape_and_the_whole_rounds_usage(ask, model):
    model.script = [Text("Aye.", usage=USAGE)]
    completion = ChatCompletion.model_validate(ask("Ines and Bram, ready?").to_dict())
    usage = completion.usage
    assert (completion.model, completion.choices[0].finish_reason) == ("quay", "stop")
    assert (usage.prompt_tokens, usage.completion_tokens, usage.total_tokens) == (60, 8, 68)
    assert usage.prompt_tokens_details.cached_tokens == 40


@pytest.mark.parametrize("include_usage", [False, True])
def test_a_stream_has_openais_shape(served, include_usage):
    body = {"model": "quay", "messages": [{"role": "user", "content": "Ines?"}], "stream": True}
    body["stream_options"] = {"include_usage": include_usage}
    *frames, done, _ = served.api.post("/v1/chat/completions", json=body).text.split("\n\n")
    chunks = [ChatCompletionChunk.model_validate_json(each.removeprefix("data: ")) for each in frames]
    assert done == "data: [DONE]"
    assert len({chunk.id for chunk in chunks}) == 1
    if include_usage:
        last = chunks.pop()
        assert (last.choices, last.usage.total_tokens) == ([], 12)
    assert chunks[0].choices[0].delta.role == "assistant"
    assert [chunk.choices[0].finish_reason for chunk in chunks] == [None] * (len(chunks) - 1) + ["stop"]
    assert not any(chunk.usage for chunk in chunks)


def test_words_reach_the_client_before_the_reply_ends(ask, model):
    model.script = [held := Hang("Calm for ", then="now.")]
    with ask("Ines, how is the sea?", stream=True) as stream:
        assert next(stream).choices[0].delta.content == "Ines: Calm for"
        held.release()
        assert next(stream).choices[0].delta.content == " now."


def test_a_reply_that_runs_out_of_tokens_says_so(ask, model):
    model.script = [Text("Calm, but", finish="length")]
    assert ask("Ines?").choices[0].finish_reason == "length"
    assert list(ask("Ines?", stream=True))[-1].choices[0].finish_reason == "length"


def test_a_failure_before_the_first_word_is_an_http_error_and_is_not_retried(answer, model):
    model.script = [Error(403, "No access to this model.")]
    with pytest.raises(openai.InternalServerError, match="Ines couldn't answer") as raised:
        answer("Ines?")
    assert (raised.value.status_code, len(model.requests)) == (502, 1)


def test_a_later_speakers_failure_does_not_pass_as_complete(answer, model):
    model.script = ["Aye.", Error(403, "No access to this model.")]
    with pytest.raises(openai.APIError, match="Bram couldn't answer"):
        answer("Ines and Bram, ready?")


def test_a_restart_is_unseen_in_a_whole_answer(ask, model):
    model.script = [Cut("Rough and "), "Calm."]
    assert ask("Ines?").choices[0].message.content == "Ines: Calm."


def test_a_restart_ends_a_stream_with_an_error(ask, model):
    model.script, seen = [Cut("Rough and "), "Calm."], []
    with pytest.raises(openai.APIError, match="broke off"):
        seen.extend(chunk.choices[0] for chunk in ask("Ines?", stream=True))
    assert [(each.delta.content, each.finish_reason) for each in seen] == [("Ines: Rough and", None)]


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"model": "gpt-4"}, 404, "Choose from quay"),
        ({"model": "room/"}, 400, "can't be a name"),
        ({"n": 2}, 400, "Leave n out"),
        ({"tools": [TOOL], "tool_choice": "required"}, 400, "client's tools"),
        ({"response_format": {"type": "json_object"}}, 400, "not JSON"),
        ({"temperature": 3}, 400, "from 0 to 2"),
        ({"max_completion_tokens": 0}, 400, "1 or more"),
        ({"messages": []}, 400, "messages"),
        ({"messages": [{"role": "user", "content": " "}]}, 400, "empty"),
        ({"messages": [{"role": "user", "content": [{"type": "input_audio"}]}]}, 400, "input_audio"),
        ({"messages": [{"role": "user", "content": "a"}] * 20_001}, 400, "20000"),
    ],
)
def test_a_request_that_cannot_be_honoured_is_refused_with_its_cause(served, model, fields, status, cause):
    body = {"model": "quay", "messages": [{"role": "user", "content": "Hi"}], "stream": True} | fields
    response = served.api.post("/v1/chat/completions", json=body)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]
    assert not model.requests


def test_fields_that_clients_send_unasked_are_ignored(ask, model):
    extras = {"tools": [TOOL], "tool_choice": "auto", "n": 1, "seed": 1, "presence_penalty": 0, "stop": None}
    assert ask("Ines?", **extras).choices[0].message.content == "Ines: Okay."
    assert not {"tools", "presence_penalty"} & model.requests[0].body.keys()


def test_a_wrong_token_is_an_authentication_error(client):
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()


@pytest.mark.skipif(not LLM, reason="llm is not installed")
def test_llm_holds_a_conversation_with_a_cast(served, model, tmp_path):
    entry = {
        "model_id": "quay",
        "model_name": "quay",
        "api_base": f"{served.url}/v1",
        "api_key_name": "zadan",
    }
    (tmp_path / "extra-openai-models.yaml").write_text(json.dumps([entry]))
    (tmp_path / "keys.json").write_text(json.dumps({"zadan": TOKEN}))
    model.script = ["Saffron.", "From Iran."]

    def llm(*arguments):
        environment = os.environ | {"LLM_USER_PATH": str(tmp_path)}
        return subprocess.check_output(
            [LLM, *arguments], env=environment, stdin=subprocess.DEVNULL, text=True
        )

    assert llm("-m", "quay", "Bram, what is in the crates?") == "Bram: Saffron.\n"
    assert llm("-c", "--no-stream", "Really?") == "Bram: From Iran.\n"
    assert "Bram: Saffron." in model.requests[1].text
