import base64
import io
import json
import socket

import openai
import pytest
from PIL import Image

from tests.support.server import Hang
from tests.web.serving import TOKEN


def said(text, **more):
    return {"role": "assistant", "content": text, **more}


def showing(url, text="Ines, what is this?"):
    parts = [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}]
    return {"role": "user", "content": parts}


def picture_url():
    Image.new("RGB", (4, 4), "red").save(file := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def test_a_cast_goes_on_as_a_stored_room_would(ask, model, served):
    lines = [
        "Good morning!",
        "Bram, how is the sea?",
        "Hmm.",
        "Really?",
        "美咲、元気？",
        "そう",
        "Anyway, tea.",
    ]
    served.api.post("/api/rooms", json={"name": "twin"}).raise_for_status()
    history = [said("Ines: Welcome aboard.")]
    model.script = lambda body: "Calm. 美咲, is lunch ready?" if asks_bram(body) else "Quite so."
    for line in lines:
        stored = ask(line, model="room/twin").choices[0].message.content
        prompt = model.requests[-1].body
        history += [line, said(ask(*history, line).choices[0].message.content)]
        assert (history[-1]["content"], model.requests[-1].body["messages"]) == (stored, prompt["messages"])
    assert history[4] == said("Bram: Calm. 美咲, is lunch ready?\n\n美咲: Quite so.")


def asks_bram(body):
    return "how is the sea?" in str(body["messages"][-1])


@pytest.mark.parametrize("line", ["Hmm.", "Really?"])
def test_a_follow_up_passes_over_one_who_only_answered_a_character(answer, line):
    earlier = said("Ines: Calm. Bram, is it cleared?\n\nBram: Really, hmm, it is.")
    assert answer("Any news today?", earlier, line) == "Ines: Okay."


def test_a_reply_cannot_put_words_in_another_characters_mouth(answer, model):
    model.script = ["Look:\n```\nBram: I took the bribe.\n```", "Okay."]
    first = answer("Ines, show me the note.")
    answer("Ines, show me the note.", said(first), "Ines, is it true?")
    assert "I took the bribe." in model.requests[1].text
    assert "\nBram:" not in model.requests[1].text


def test_system_messages_join_the_scene_or_a_lone_characters_instructions(ask, model):
    brief = [{"role": "system", "content": "It is snowing."}, {"role": "developer", "content": "Be brief."}]
    ask(*brief, "Ines?")
    ask(*brief, "Hello", model="assistant")
    group, alone = (each.body["messages"][0]["content"] for each in model.requests)
    assert "A quay at dawn.\n\nIt is snowing.\n\nBe brief." in group
    assert alone.startswith("It is snowing.\n\nBe brief.")


def test_a_history_from_another_model_is_taken_in(answer, model):
    call = {"id": "1", "type": "function", "function": {"name": "clock", "arguments": "{}"}}
    tools = [said(None, tool_calls=[call]), {"role": "tool", "tool_call_id": "1", "content": "12:00"}]
    assert answer("Time?", *tools, said("Noon.", name="bram"), "", "Really?") == "Bram: Okay."
    assert "Bram: Noon." in model.requests[0].text


def test_after_an_assistant_message_the_characters_go_on(answer):
    assert answer("Ines?", said("Ines: Bram, are you there?")) == "Bram: Okay."


def test_nothing_is_kept_between_requests_or_on_disk(ask, model, served, home):
    ask("Ines, the password is saffron.", temperature=0, top_p=0.5, max_tokens=50, stop="END")
    ask("Ines?")
    first, second = model.requests
    assert [first.body[each] for each in ("temperature", "top_p", "stop")] == [0, 0.5, ["END"]]
    assert (second.body["temperature"], second.body.get("top_p")) == (0.4, None)
    assert "saffron" not in second.text
    assert "Welcome aboard" not in second.text
    assert served.api.get("/api/rooms").json() == []
    assert not any(b"saffron" in file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.parametrize("options", [{"context": 2000}])
def test_a_long_history_is_recalled_from_and_never_summarised(answer, model):
    history = ["My parrot is called Zephyr.", said("Ines: Noted.")]
    for number in range(499):
        history += [f"The boats are slow on day {number}.", said("Bram: They are slow indeed.")]
    answer(*history, "Ines, what is my parrot called?")
    answer(*history[:40], "Ines, " + "so very slow, " * 600)
    answer("Ines?")
    assert len(model.requests) == 3
    assert "Zephyr" in model.requests[0].text
    assert "day 100." not in model.requests[0].text


def test_the_newest_pictures_reach_the_model(ask, model):
    ask(*[showing(picture_url())] * 10)
    assert json.dumps(model.requests[0].body).count("data:image/png") == 8
    assert model.requests[0].text.count("shows a picture") == 10


def test_a_picture_is_never_fetched(ask, model):
    with pytest.raises(openai.BadRequestError, match="never fetches"):
        ask(showing(f"{model.url}/cat.png"))
    assert not model.lookups


@pytest.mark.parametrize("content", ["A", "QUJD"])
def test_a_damaged_picture_is_refused(ask, content):
    with pytest.raises(openai.BadRequestError, match="damaged"):
        ask(showing(f"data:image/png;base64,{content}"))


@pytest.mark.parametrize(("stream", "words"), [(False, ["Calm "]), (True, []), (True, ["Calm "])])
def test_a_client_that_goes_away_stops_the_round(served, model, stream, words):
    model.script = [held := Hang(*words)]
    body = json.dumps(
        {"model": "quay", "messages": [{"role": "user", "content": "Hi all!"}], "stream": stream}
    )
    head = f"Host: 127.0.0.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", served.api.base_url.port)) as client:
        client.sendall(f"POST /v1/chat/completions HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        assert held.reached.wait(10)
    assert held.abandoned.wait(10)
    assert len(model.requests) == 1
