import io
import json
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from zadan import InvalidInput, alternatives, list_rooms
from zadan.formats.transcripts import source


def node(parent, role, *parts, time=1_700_000_000.5, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "create_time": time, "content": content} | more,
    }


def conversation(title, current, **nodes):
    return {"title": title, "current_node": current, "mapping": {"root": {"message": None}} | nodes}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return buffer.getvalue()


TRIP = conversation(
    "Trip",
    "new",
    system=node("root", "system", "Be helpful."),
    profile=node("system", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
    ask=node("profile", "user", {"content_type": "image_asset_pointer"}, "Where?", kind="multimodal_text"),
    old=node("ask", "assistant", "Nara.", time=None),
    call=node("ask", "assistant", "search('temples')", recipient="browser"),
    result=node("call", "tool", "Results"),
    thought=node("result", "assistant", "Hm.", kind="thoughts"),
    new=node(
        "thought", "assistant", "【重要】Kyoto【3†source】. \ue200cite\ue202turn0\ue201", time=1_700_000_009
    ),
)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([TRIP]),
        json.dumps({"conversations": [TRIP]}, indent=1),
        json.dumps(TRIP | {"current_node": "gone"}),
        zipped({"conversations.json": [TRIP], "chat.html": ""}),
    ],
    ids=["list", "keyed", "no current node", "zip"],
)
async def test_only_the_talk_is_imported_with_its_branches(here, content):
    await here.bring(content)
    assert await here.said("Trip") == ["User: [picture]\nWhere?", "ChatGPT: 【重要】Kyoto."]
    async with here.room("Trip") as room:
        assert len(await alternatives(room, (await room.messages())[1].id)) == 2


async def test_each_conversation_of_a_split_export_gets_one_room(here):
    chats = [conversation(None, "a", a=node("root", "user", f"{n} " + "long " * 20_000)) for n in range(3)]
    export = zipped({"conversations-000.json": chats[:2], "x/conversations-001.json": chats[2:]})
    first, again = await here.bring(export), await here.bring(export)
    assert first.rooms == again.rooms == ("ChatGPT", "ChatGPT-2", "ChatGPT-3")
    assert (first.imported, again.imported) == (3, 0)
    assert (await here.bring(export, room="all")).imported == len(await here.said("all")) == 3


async def test_many_conversations_of_one_title_find_their_rooms_again(here):
    export = json.dumps([conversation("New chat", "a", a=node("root", "user", str(n))) for n in range(30)])
    first, again = await here.bring(export), await here.bring(export)
    assert (len(first.rooms), again.rooms, again.imported) == (30, first.rooms, 0)


async def test_a_conversation_that_goes_in_a_circle_is_skipped(here):
    circle = conversation("Loop", "a", a=node("b", "user", "a"), b=node("a", "user", "b"))
    report = await here.bring(json.dumps([circle, TRIP]))
    assert report.rooms == ("Trip",)
    assert "Loop" in report.skipped[0].cause


REFUSED = {
    "expands": zipped({"conversations.json": " " * 20_000_000}),
    "outside itself": zipped({"conversations.json": [TRIP], "../x": ""}),
    "no conversations.json": zipped({"notes.txt": ""}),
    "damaged archive": zipped({"conversations.json": [TRIP]})[:-30],
    "not valid JSON": json.dumps([TRIP, TRIP])[:-50],
    "nested too deeply": "[" * 100_000,
    "1,000,000 values": '{"author": [' + "[]," * 1_000_000,
    "over 1,000 lines": "Dear diary\n" * 2000,
    "not UTF-8": '{"author": "蓮", "text": "はい"}'.encode("cp932"),
    "different audiences": [{"author": "a", "text": "b", "audience": [n]} for n in range(2001)],
    "holds no chat": "",
    "character card": '{"spec": "chara_card_v2"}',
}


@pytest.mark.parametrize("cause", REFUSED)
async def test_a_bad_file_is_refused_with_its_cause_and_leaves_nothing(here, cause):
    with pytest.raises(InvalidInput, match=cause):
        await here.bring(REFUSED[cause])
    assert await list_rooms(here.database) == []


@pytest.mark.parametrize("limit", ["MAX_FILE_SIZE", "MAX_RECORD_SIZE", "MAX_LINES"])
async def test_an_oversized_file_is_refused(here, monkeypatch, limit):
    monkeypatch.setattr(source, limit, 10)
    with pytest.raises(InvalidInput, match="over"):
        await here.bring([{"author": "Oda", "text": "Hello."}] * 20)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.data(), st.lists(st.sampled_from(["user", "assistant", "tool"]), max_size=12))
async def test_the_branch_is_the_path_to_the_current_node(here, data, roles):
    nodes, paths = {"n": node("root", "user", "n")}, {"n": ["n"]}
    for number, role in enumerate(roles):
        key, parent = f"n{number}", data.draw(st.sampled_from(list(nodes)))
        nodes[key] = node(parent, role, key, time=data.draw(st.none() | st.integers(10**9, 10**9 + 5)))
        paths[key] = paths[parent] + [key] * (role != "tool")
    current = data.draw(st.sampled_from(list(nodes)))
    shuffled = dict(data.draw(st.permutations(list(nodes.items()))))

    report = await here.bring(json.dumps([conversation(here.new_name(), current, **shuffled)]))

    assert [message.text for message in await here.messages(*report.rooms)] == paths[current]
    assert report.imported + report.alternatives == 1 + len(roles) - roles.count("tool")
