import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.asking import WEATHER, ask, request, shown, step_after
from tests.support.server import DONE, Calls, Error, Raw, Text, chunk, ending, event, text_chunks
from zadan.models.apis import anthropic, chat, responses
from zadan.models.failures import Failure
from zadan.models.sieve import Sieve
from zadan.values.errors import ModelError
from zadan.values.messages import Usage


def read(reader, *reads):
    chunks = []
    for data in (*filter(None, reads), b""):
        if not reader.closed:
            chunks += reader.feed(data)
    *chunks, finish = [*chunks, *reader.ending()]
    return shown(chunks), finish


def cut(whole, places):
    places = sorted(place % (len(whole) + 1) for place in places)
    return [whole[start:end] for start, end in zip([0, *places], [*places, None], strict=True)]


async def test_every_recording_is_read_as_expected(served, shared):
    folder = shared / "samples/streams"
    recordings = json.loads((folder / "expected.json").read_bytes())
    assert recordings
    for name, expected in recordings.items():
        spec = "anthropic:test" if name.startswith("anthropic") else "openai:test"
        _, model = served([Raw((folder / name).read_bytes())], spec)
        if expected["error"]:
            chunks = []
            with pytest.raises(ModelError, match=expected["error"]):
                async for piece in model.stream(request()):
                    chunks.append(piece)
            assert shown(chunks) == expected["text"], name
            continue
        text, finish, _ = await ask(model)
        calls = [
            {"id": c.id, "name": c.name, "arguments": json.loads(c.arguments or "{}")} for c in finish.calls
        ]
        assert (text, calls) == (expected["text"], expected["tool_calls"]), name
        assert (finish.reason, finish.usage) == ("stop", Usage(**expected["usage"])), name


async def test_recorded_reasoning_goes_back_whole_with_its_signature(served, shared):
    folder, name = shared / "samples/streams", "openrouter_reasoning_details_tool.sse"
    reasoning = json.loads((folder / "expected.json").read_bytes())[name]["reasoning"]
    server, model = served([Raw((folder / name).read_bytes()), "Mild."])

    await ask(model, tools=(WEATHER,), steps=(step_after(await ask(model, tools=(WEATHER,))),))

    [detail] = server.requests[1].body["messages"][-2]["reasoning_details"]
    assert detail["text"] == reasoning
    assert detail["signature"]


@pytest.mark.parametrize("thoughts", [["", "H", "m."], [""]])
async def test_reasoning_content_goes_back_with_the_results(served, thoughts):
    thinking = (chunk({"reasoning_content": thought}) for thought in thoughts)
    server, model = served([Raw(*thinking, piece(0, "a", "weather", "{}"), ending()), "Mild."])

    await ask(model, tools=(WEATHER,), steps=(step_after(await ask(model, tools=(WEATHER,))),))

    assert server.requests[1].body["messages"][-2]["reasoning_content"] == "".join(thoughts)


@given(
    st.lists(st.text("aあ한🍵 \n\u2028:")),
    st.lists(st.integers(0)),
    st.sampled_from([b"\n", b"\r\n"]),
    st.sampled_from([b"", b"\xef\xbb\xbf", b": ping\n\n"]),
)
def test_a_stream_reads_the_same_wherever_the_network_cuts_it(pieces, places, newline, opening):
    body = (opening + b"".join(text_chunks(pieces)) + ending()).replace(b"\n", newline)

    text, finish = read(chat.Reader(), *cut(body, places))

    assert (text, finish.usage) == ("".join(pieces), Usage(10, 2))


def test_no_beginning_of_a_stream_passes_for_a_whole_reply():
    body = b"".join(text_chunks(["あ", "b"])) + chunk(finish="stop").rstrip()
    for length in range(len(body)):
        with pytest.raises(Failure):
            read(chat.Reader(), body[:length])
    assert read(chat.Reader(), body)[0] == "あb"


KEYS = "choices delta content type error usage tool_calls function index item response content_block text"
JSON = st.recursive(
    st.none() | st.integers(0, 3) | st.sampled_from(["text", "error", "tool_use", "response.completed"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
)


@given(st.sampled_from([chat, anthropic, responses]), st.lists(JSON, max_size=4))
def test_odd_events_give_text_or_a_failure_and_never_a_crash(api, events):
    try:
        text, _ = read(api.Reader(), *map(event, events), event({"type": "message_stop"}), DONE)
    except Failure as failure:
        text = failure.said
    assert isinstance(text, str)


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>\nHm, <think> hard.\n</think>\n\nTea?", "Tea?"),
        ("\n<think></think>Tea?", "Tea?"),
        ("The user wants tea.\n</think>\n\nTea?", "Tea?"),
        ("<think>It never ends", ""),
        ("<sighs> 3 < 4 <thin", "<sighs> 3 < 4 <thin"),
        ("Put it in <think> and </think>.", "Put it in <think> and </think>."),
        ("Close it with `</think>`.", "Close it with `</think>`."),
        ("<think>Bob: no</think>Tea?\nBo\nBob: Yes.", "Tea?\nBo"),
    ],
)
@given(places=st.lists(st.integers(0)))
def test_reasoning_and_text_after_a_stop_are_kept_out_however_they_are_split(written, answer, places):
    sieve, chunks = Sieve(("\nBob:",)), []
    for piece in cut(written, places):
        if not sieve.stopped:
            chunks += sieve.feed(piece)

    assert shown(chunks) + sieve.flush() == answer


def test_one_network_read_gives_one_piece_of_text():
    assert chat.Reader().feed(b"".join(text_chunks("abc"))) == ["abc"]


def piece(index, id, name, arguments):
    call = {"index": index, "id": id, "function": {"name": name, "arguments": arguments}}
    return chunk({"tool_calls": [{key: value for key, value in call.items() if value is not None}]})


@pytest.mark.parametrize("indexes", [(0, 1), (0, 0), (None, None)])
@pytest.mark.parametrize("repeats", [False, True])
async def test_calls_in_pieces_keep_their_own_ids_and_arguments(served, indexes, repeats):
    pieces = [
        piece(index, id if first or repeats else None, "weather" if first or repeats else None, text)
        for index, id, city in zip(indexes, "ab", ("Kyoto", "Busan"), strict=True)
        for first, text in ((True, '{"city":'), (False, f'"{city}"}}'))
    ]
    server, model = served([Raw(*pieces, ending("stop")), "Mild."])

    reply = await ask(model, tools=(WEATHER,))
    await ask(model, tools=(WEATHER,), steps=(step_after(reply),))

    calls = [(call.id, call.name, call.arguments) for call in reply.finish.calls]
    assert calls == [("a", "weather", '{"city":"Kyoto"}'), ("b", "weather", '{"city":"Busan"}')]
    results = [(m["tool_call_id"], m["content"]) for m in server.requests[1].body["messages"][-2:]]
    assert results == [("a", "result of a"), ("b", "result of b")]


@pytest.mark.parametrize(
    "pieces",
    [
        [
            piece(0, "a", "f", '{"n":'),
            piece(1, "b", "f", '{"n":'),
            piece(0, None, "", "1}"),
            piece(1, "", "", "2}"),
        ],
        [piece(0, "0", "f", '{"n":1}'), piece(1, "0", "f", '{"n":2}')],
        [piece(None, "", "f", '{"n":1}'), piece(None, "", "f", {"n": 2})],
    ],
)
def test_calls_that_interleave_or_lack_distinct_ids_stay_apart(pieces):
    _, finish = read(chat.Reader(), *pieces, DONE)

    assert [call.arguments for call in finish.calls] == ['{"n":1}', '{"n":2}']
    assert len({call.id for call in finish.calls} - {""}) == 2


async def test_garbled_arguments_reach_the_caller_but_go_back_as_valid_json(served):
    server, model = served([Calls(("weather", ""), ("weather", None), ("weather", '{"city": "Ky')), "Oh."])

    reply = await ask(model, tools=(WEATHER,))
    await ask(model, tools=(WEATHER,), steps=(step_after(reply),))

    assert [call.arguments for call in reply.finish.calls] == ["", "", '{"city": "Ky']
    returned = server.requests[1].body["messages"][-4]["tool_calls"]
    assert [call["function"]["arguments"] for call in returned] == ["{}"] * 3


async def test_a_signature_goes_back_to_its_own_server_and_no_other(served):
    signature = {"google": {"thought_signature": "c2lnbmVk"}}
    call = {"id": "a", "function": {"name": "weather", "arguments": "{}"}, "extra_content": signature}
    own, model = served([Raw(chunk({"tool_calls": [call]}), ending()), "Mild."])
    other, namesake = served()

    steps = (step_after(await ask(model, tools=(WEATHER,))),)
    await ask(model, tools=(WEATHER,), steps=steps)
    await ask(namesake, tools=(WEATHER,), steps=steps)

    assert own.requests[1].body["messages"][-2]["tool_calls"][0]["extra_content"] == signature
    assert "extra_content" not in other.requests[0].body["messages"][-2]["tool_calls"][0]


@pytest.mark.parametrize(
    ("word", "reason"), [("length", "length"), ("content_filter", "refusal"), ("eos", "stop")]
)
async def test_the_finish_says_why_the_reply_ended(served, word, reason):
    _, model = served([Text("Te", finish=word)])

    assert (await ask(model)).finish.reason == reason


async def test_a_server_that_ignores_streaming_is_understood(served):
    _, model = served([Error(200, {"choices": [{"message": {"content": "Tea?"}, "finish_reason": "stop"}]})])

    assert (await ask(model)).text == "Tea?"


async def test_an_endless_line_is_refused(served):
    server, model = served([Raw(b"data: " + b"x" * (5 << 20))])

    with pytest.raises(ModelError, match="far larger than any reply"):
        await ask(model)
    assert len(server.requests) == 1
