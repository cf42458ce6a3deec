import asyncio
import json
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.local.asking import ask, request, workers
from tests.local.miniature import TEMPLATE, write_miniature
from tests.support.tiny_model import tiny_model_file
from zadan.models.local import open_local, shelf
from zadan.values.errors import ContextOverflow, InvalidInput, ModelError
from zadan.values.model import Sampling
from zadan.values.prompt import ToolCall, ToolResult, ToolStep


def object_of(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


async def test_a_reply_continues_its_prefill_without_repeating_it(model):
    text, finish = await ask(model, "What is the capital of France?", prefill="The capital of France is")

    assert text.startswith(" Paris")
    assert finish.usage.input > finish.usage.output > 0


async def test_the_tail_and_tool_results_reach_the_model(model):
    step = ToolStep("", (ToolResult(ToolCall("1", "look_up", "{}"), "The password is Walnut."),))
    question = {"prefill": "The password is", "tokens": 3}

    assert (
        "Maple" in (await ask(model, "Tell me the password.", tail="The password is Maple.", **question))[0]
    )
    assert "Walnut" in (await ask(model, "Tell me the password.", steps=(step,), **question))[0]


async def test_temperature_zero_repeats_itself_and_the_default_varies(model):
    async def openings(sampling):
        return {(await ask(model, "Invent a band name.", sampling=sampling))[0] for _ in range(5)}

    assert len(await openings(Sampling(temperature=0, max_tokens=6))) == 1
    assert len(await openings(Sampling(max_tokens=6))) > 1


async def test_a_limit_or_a_stop_word_ends_the_reply(model):
    _, cut = await ask(model, "Count.", prefill="1, 2, 3,", tokens=4)
    text, stopped = await ask(
        model, "Count.", prefill="1, 2, 3,", sampling=Sampling(temperature=0, stop=("5",))
    )

    assert (cut.reason, cut.usage.output) == ("length", 4)
    assert (text, stopped.reason) == (" 4, ", "stop")


async def test_the_penalty_on_repetition_leaves_a_quotation_whole(model):
    code = "8302 5571 9046 1738"
    text, _ = await ask(model, f"My code is {code}. What is my code?", prefill="Your code is 83", tokens=17)

    assert text == code[2:]


async def test_json_fits_its_schema_in_whole_characters_and_ignores_the_prefill(model):
    schema = object_of(name={"const": "ジョン민수🎸"}, sure={"type": "boolean"})
    text, _ = await ask(model, "Who?", schema=schema, prefill="John:", tokens=60)

    assert text in ('{"name": "ジョン민수🎸", "sure": true}', '{"name": "ジョン민수🎸", "sure": false}')


async def test_a_keyword_that_cannot_be_enforced_does_not_void_the_schema(model):
    word = {"type": "string", "pattern": r"^(?!\.)\w+$", "format": "unheard-of", "maxLength": 5}
    text, _ = await ask(model, "Is ice cold?", schema=object_of(word=word), tokens=30)

    assert len(json.loads(text)["word"]) <= 5


@pytest.mark.parametrize("mark", ["<|end|>", "<think>", "<<|end|>|start|>"])
async def test_control_tokens_in_any_text_stay_text(folder, mark):
    model = open_local(str(folder), threads=1)

    async def size(text):
        return (await ask(model, text, text, text, system=text, prefill=text, tokens=1))[1].usage.input

    # This model has a token for each byte, so a control token would make the prompt shorter.
    assert await size(mark) >= await size("x" * len(mark))


async def test_a_date_in_the_template_is_left_out_so_that_tomorrows_prompt_matches(tmp_path):
    async def size(name, template):
        model = open_local(str(write_miniature(tmp_path / name, template)), threads=1)
        return (await ask(model, "Hello", tokens=1))[1].usage.input

    dated = '{{ "Today: " ~ strftime_now("%d %B") ~ "\\n" }}' + TEMPLATE
    assert await size("dated", dated) == await size("plain", TEMPLATE)


@pytest.mark.parametrize("words", [600, 2_000_000])
async def test_an_overlong_prompt_reports_the_window_and_the_model_carries_on(folder, words):
    model = open_local(str(folder), threads=1)
    with pytest.raises(ContextOverflow) as overflow:
        await ask(model, "a " * words)

    assert overflow.value.window == model.abilities.window == 512
    assert (await ask(model, "Hello \ud83d"))[1].usage.output > 0


async def test_closing_a_stream_frees_the_model(model):
    stream = model.stream(request("Count to 5000.", schema={"const": "ab " * 2000}, tokens=5000))
    await anext(stream)
    await stream.aclose()

    text, _ = await asyncio.wait_for(ask(model, "Count.", prefill="1, 2, 3,", tokens=2), 15)
    assert text == " 4"


async def test_background_work_gives_way_and_still_arrives_whole(model):
    words = "tick tock " * 20
    work = asyncio.create_task(ask(model, "Go.", schema={"const": words}, tokens=200, background=True))
    await model.prepare(print)
    [worker] = workers(tiny_model_file())
    idle = worker.cpu_times().user
    while worker.cpu_times().user < idle + 0.05:
        await asyncio.sleep(0.005)

    await ask(model, "Hello", tokens=1)

    assert not work.done()
    assert json.loads((await work)[0]) == words


def test_event_loops_share_one_copy_that_opens_no_port(model):
    for _ in range(2):
        asyncio.run(ask(open_local(str(tiny_model_file())), "Hello", tokens=1))

    [worker] = workers(tiny_model_file())
    assert sys.platform == "win32" or worker.net_connections("inet") == []


async def test_where_a_socket_file_is_impossible_the_port_needs_a_key(folder, tmp_path, monkeypatch):
    deep = tmp_path / ("deep" * 30)
    deep.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    await ask(open_local(str(folder), threads=1), "Hello")

    [worker] = workers(shelf.find(str(folder)))
    [address] = [socket.laddr for socket in worker.net_connections("inet") if socket.status == "LISTEN"]
    with closing(HTTPConnection(*address)) as connection:
        connection.request("GET", "/slots")
        assert (address.ip, connection.getresponse().status) == ("127.0.0.1", 401)


async def test_a_model_never_starts_to_reason(folder):
    model = open_local(str(folder), threads=1)
    wild = Sampling(temperature=2, top_p=1, max_tokens=400)

    # Random weights choose every token now and then.
    assert "<think>" not in "".join([(await ask(model, "Hello", sampling=wild))[0] for _ in range(10)])


async def test_a_crash_is_an_error_and_the_next_reply_starts_afresh(model):
    stream = model.stream(request("Go.", schema={"const": "ab " * 2000}, tokens=5000))
    await anext(stream)
    workers(tiny_model_file())[0].kill()

    with pytest.raises(ModelError, match="stopped"):
        [chunk async for chunk in stream]
    assert (await ask(model, "Count.", prefill="1, 2, 3,", tokens=2))[0] == " 4"


def test_a_bad_thread_count_is_refused(monkeypatch):
    monkeypatch.setenv("ZADAN_THREADS", "many")
    with pytest.raises(InvalidInput, match="ZADAN_THREADS"):
        open_local("default")


def test_opening_a_model_imports_no_heavy_library():
    heavy = "{'numpy', 'gguf', 'huggingface_hub', 'xllamacpp'}"
    code = f"import sys, zadan.models.local as m; m.open_local('default'); print({heavy} & {{*sys.modules}})"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
