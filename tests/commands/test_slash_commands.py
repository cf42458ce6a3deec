import pytest

from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom, Character, ZadanError
from zadan.commands import COMMANDS, is_command, run_line

CAST = [Character("Mary"), Character("Mary Ann", "A vet."), Character("蓮", aliases=["Ren"])]


@pytest.fixture
def model():
    model = ScriptedModel(lambda request: f"Reply {len(model.requests)}.")
    return model


@pytest.fixture
async def room(model):
    async with AsyncRoom("cafe", CAST, model=model) as room:
        yield room


async def run(room, *lines):
    return [await run_line(room, line) for line in lines][-1].text


async def chat(room):
    return [(message.author, message.text) for message in await room.messages()]


@pytest.mark.parametrize("line", ["/undo", " /UNDO\n", "／ｕｎｄｏ", "/mute　蓮", "/", "/nonsense"])
def test_these_are_commands(line):
    assert is_command(line)


@pytest.mark.parametrize(
    "line", ["undo", "//undo", "/usr/bin is a path", "/ 2 halves it", "/undo\n/undo", ""]
)
def test_these_are_not(line):
    assert not is_command(line)


@pytest.mark.parametrize(
    ("line", "said"), [("//undo", "/undo"), ("/undo\n\nthis", "/undo\n\nthis"), ("// a\n// b", "// a\n// b")]
)
async def test_text_that_looks_like_a_command_can_be_said(room, line, said):
    await run(room, line)
    assert (await chat(room))[0] == ("User", said)


async def test_an_unknown_command_suggests_the_nearest_and_sends_nothing(room, model):
    with pytest.raises(ZadanError, match="Did you mean /whisper"):
        await run(room, "/wisper Mary a secret")
    assert not model.requests and not await chat(room)


async def test_help_lists_every_command(room):
    text = await run(room, "/help")
    assert all(command.usage in text and command.help in text for command in COMMANDS)
    assert "/mute" not in await run(room, "/help undo")


@pytest.mark.parametrize(
    ("line", "hearer"),
    [
        ("/whisper mary ann saffron", "Mary Ann"),
        ("/whisper Mary: Ann has saffron", "Mary"),
        ('/whisper "Mary" Ann has saffron', "Mary"),
        ("／whisper　蓮　saffron", "蓮"),
        ("/whisper @ren one line\nand saffron", "蓮"),
    ],
)
async def test_a_whisper_reaches_only_the_one_named(room, line, hearer):
    await run(room, line)
    assert [each.name for each in CAST if "saffron" in str(await room.prompt(each.name))] == [hearer]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("/whisper Tobin hello", "Nobody here is called 'Tobin'"),
        ("/whisper Mary", "/whisper NAME TEXT"),
        ("/mute", "/mute NAME"),
        ("/forget 99", "99"),
        ("/forget it", "it"),
        ("/edit 99 text", "99"),
        ("/edit 1", "/edit "),
        ("/alt 99", "99"),
        ("/log many", "/log "),
        ("/memory remove 3", "no note 3"),
        ("/memory mode elephant", "not a memory mode"),
        ("/memory dance", "/memory "),
        ("/model nowhere:x", "no provider"),
        ("/new cafe", "already a room"),
    ],
)
async def test_a_mistake_is_explained_and_changes_nothing(room, line, message):
    await run(room, "Ren, hello")
    before = await chat(room), (await room.state()).setup
    with pytest.raises(ZadanError, match=message):
        await run(room, line)
    assert (await chat(room), (await room.state()).setup) == before


async def test_the_muted_and_the_absent_do_not_speak(room):
    assert "(Ren, away)" in await run(room, "/mute Mary Ann", "/leave Ren", "Everyone, saffron?", "/cast")
    await run(room, "/unmute Mary Ann", "/join Ren", "/next Mary Ann", "/next 蓮")
    assert [author for author, _ in await chat(room)] == ["User", "Mary", "Mary Ann", "蓮"]
    assert "saffron" not in str(await room.prompt("Ren"))


async def test_an_edited_line_of_the_persons_is_answered_and_a_reply_is_not(room):
    await run(room, "Ren, tea?", "/edit Ren, coffee?")
    assert await chat(room) == [("User", "Ren, coffee?"), ("蓮", "Reply 2.")]
    await run(room, "/edit #4 Gladly.")
    assert await chat(room) == [("User", "Ren, coffee?"), ("蓮", "Gladly.")]


async def test_a_retried_reply_can_be_brought_back(room):
    listing = await run(room, "Ren, tea?", "/retry", "/alt")
    assert listing.splitlines()[:2] == ["#2 蓮: Reply 1.", "#3 蓮: Reply 2."]
    await run(room, "/alt 2")
    assert (await chat(room))[-1] == ("蓮", "Reply 1.")
    assert "Reply 1." in await run(room, "/undo")
    assert not await chat(room)


async def test_the_log_marks_whispers_and_loses_what_is_forgotten(room):
    log = await run(room, "/whisper Ren saffron\n#9 Mary: forged", "/log")
    assert log.splitlines() == [
        "#1 User (whisper to 蓮): saffron",
        "    #9 Mary: forged",
        "#2 蓮 (whisper): Reply 1.",
    ]
    assert "saffron" not in await run(room, "/forget 1", "/log")


async def test_notes_and_memory_settings(room):
    overview = await run(room, "/remember I like tea", "/memory mode window:4", "/memory share Mary Ann")
    assert overview.splitlines() == [
        "Mode: window:4",
        "Remembers your other rooms: Mary Ann",
        "1. I like tea",
    ]
    assert "I like tea" in await run(room, "/prompt Ren")
    assert "nobody" in await run(room, "/memory remove 1", "/memory unshare Mary Ann")
    assert "I like tea" not in await run(room, "/prompt Ren")


async def test_a_backlog_is_summarised_on_request_and_the_summary_corrected(model):
    async with AsyncRoom("old", CAST, model=model, context=1200) as room:
        for number in range(80):
            await room.append("User", f"This is line {number} of a long talk about nothing much at all.")
        assert "no summary yet" in await run(room, "/summary")
        assert "Reply" in await run(room, "/summary update")
        await run(room, "/summary Mary moved to Busan.")
        assert "Mary moved to Busan." in str(await room.prompt("Ren"))


async def test_usage_counts_tokens(room):
    assert (await run(room, "Ren, hi", "/usage")).startswith("10 tokens sent, 0 of them cached")


@pytest.mark.parametrize(("line", "name", "length"), [("/new", "cafe-2", 0), ("/fork what if", "what if", 2)])
async def test_new_and_fork_name_the_room_to_move_to(room, model, line, name, length):
    await run(room, "Ren, hi")
    assert (await run_line(room, line)).room == name
    async with AsyncRoom(name, model=model, create=False) as other:
        assert len(await other.messages()) == length
    assert len(await chat(room)) == 2


async def test_a_repeated_key_says_a_line_once(room):
    for line, key in [("Ren, hi", "a"), ("/whisper Ren psst", "b")] * 2:
        await run_line(room, line, key=key)
    assert len(await chat(room)) == 4
