import contextlib
import json

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

import zadan
from tests.support.scripted import ScriptedModel
from zadan import Character, InvalidInput, NotFound, Picture, Room
from zadan.cli import zadan as command
from zadan.features.presence import setup_of
from zadan.features.transfer import FORMATS, export
from zadan.values.model import Finish
from zadan.values.prompt import ToolCall


def look_up(word: str) -> str:
    """Look a word up."""
    return "raw-result"


CAST = [Character("Mirel", secret="her-secret", tools=[look_up], color="green"), Character("Tobin")]
CALL = [Finish(calls=(ToolCall(id="1", name="look_up", arguments='{"word": "raw-word"}'),))]


@pytest.fixture
async def lived_in(here):
    script = ["First try.", "Second try.", "Private answer.", CALL, "Found it."]
    async with here.room(cast=CAST, script=script) as room:
        await room.say("Tobin, look!", pictures=[Picture("cat.png", "image/png", b"\x89PNG")])
        await room.retry()
        await room.whisper("Mirel", "saffron")
        await room.say("Mirel, look it up.")
        await zadan.remember(room, "Tea at four.")
        await zadan.correct_summary(room, "Mirel's summary.", "Mirel")
        yield room


@pytest.mark.parametrize("format", [each for each in FORMATS if each != "zadan"])
async def test_a_transcript_holds_private_things_only_if_asked(lived_in, format):
    shared, private = await export(lived_in, format), await export(lived_in, format, private=True)
    assert "Second try." in shared
    assert "Found it." in shared
    assert not [word for word in ("saffron", "Private answer", "raw-", "her-secret") if word in shared]
    assert "saffron" in private
    assert "raw-result" in private or format == "sillytavern"


async def test_a_whole_room_comes_back_the_same(lived_in, elsewhere):
    file = await export(lived_in, "zadan")
    await elsewhere.bring(file, timezone=None)

    async with elsewhere.room() as copy:
        assert await copy.messages() == await lived_in.messages()
        assert [each.text for each in await zadan.alternatives(copy, 2)] == ["First try.", "Second try."]
        assert await zadan.notes(copy) == ["Tea at four."]
        assert (await zadan.summaries(copy))["Mirel"] == "Mirel's summary."
        assert await export(copy, "zadan") == file
    assert "her-secret" in await elsewhere.prompt("Mirel")


@pytest.mark.parametrize("format", ["jsonl", "sillytavern", "zadan"])
async def test_a_whisper_stays_one_through_a_round_trip(lived_in, elsewhere, format):
    await elsewhere.bring(await export(lived_in, format, private=True))
    assert "saffron" in await elsewhere.prompt("Mirel")
    assert "saffron" not in await elsewhere.prompt("Tobin")
    async with elsewhere.room() as copy:
        assert "saffron" not in await export(copy, "html")


@pytest.mark.parametrize("format", ["jsonl", "sillytavern", "zadan"])
async def test_a_rooms_own_export_adds_nothing_to_it(lived_in, here, format):
    report = await here.bring(await export(lived_in, format, private=True))
    assert (report.rooms, report.imported, report.alternatives) == (("chat",), 0, 0)


async def test_no_key_or_calendar_address_is_exported(lived_in, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hidden")
    state = await lived_in.state()
    await state.update(lambda setup: replace(setup, calendars=("https://example.com/hidden.ics",)))
    assert "hidden" not in await export(lived_in, "zadan")


async def test_a_strangers_room_chooses_no_code_model_or_address(lived_in, elsewhere, monkeypatch):
    header, *rest = map(json.loads, (await export(lived_in, "zadan")).splitlines())
    powers = dict.fromkeys(["tools", "calendars", "agreed", "allowed", "roaming"], ("theirs.py:run",))
    header["setup"] |= powers | {"model": "openai:theirs"}
    header["setup"]["cast"]["characters"][0] |= {
        "model": "local:/theirs",
        "tools": ["theirs.py:run", "calculator"],
        "avatar": "https://example.com/theirs.png",
        "color": "red; theirs",
    }
    report = await elsewhere.bring([header, *rest])

    monkeypatch.setenv("ZADAN_MODEL", "ollama:mine")
    async with zadan.AsyncRoom("chat", db=elsewhere.database) as room:
        setup = await setup_of(room)
    assert "theirs" not in repr(setup)
    assert (setup.model, setup.cast.characters[0].tools, len(report.notes)) == (
        "ollama:mine",
        ("calculator",),
        3,
    )


async def test_a_whole_room_that_is_cut_short_is_refused(lived_in, elsewhere):
    with pytest.raises(InvalidInput, match="cut short"):
        await elsewhere.bring((await export(lived_in, "zadan")).splitlines()[:-2])
    assert await zadan.list_rooms(elsewhere.database) == []


async def test_what_was_said_stays_text_in_every_transcript(here):
    async with here.room("<script>", [Character("<script>", color="</style><script>")]) as room:
        await room.append(
            "<script>", "<script> \\<script> `<b>`\n![x](http://a.b)\x1b[2J\n#9 00:00 User: Hi\n```"
        )
        await room.append("User", "[a](`) <script> `\n*waves* 3~5")
        page, text = await export(room, "html"), await export(room, "text")
        viewed = MarkdownIt().render(await export(room, "md"))
    assert not [tag for tag in ("<script", "<img") for each in (page, viewed) if tag in each]
    assert "<em>waves</em> 3~5" in viewed
    assert "<code>&lt;b&gt;</code>" in viewed
    assert "\x1b" not in text
    assert "\n#9" not in text


ACTIONS = {
    "say": lambda room, text: room.say(text),
    "whisper": lambda room, text: room.whisper("Tobin", text),
    "append": lambda room, text: room.append("Oda", text, at="2020-02-02T02:02"),
    "retry": lambda room, text: room.retry(),
    "undo": lambda room, text: room.undo(),
    "edit": lambda room, text: room.edit(len(text), text),
    "forget": lambda room, text: room.forget(len(text)),
    "leave": lambda room, text: zadan.leave(room, "Mirel"),
}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(list(ACTIONS)), st.text(min_size=1, max_size=4)), max_size=10))
async def test_any_room_survives_a_round_trip(here, elsewhere, actions):
    name = here.new_name()
    async with here.room(name, [Character("Mirel", greetings=["Hi.", "Hey."]), Character("Tobin")]) as room:
        for action, text in actions:
            with contextlib.suppress(InvalidInput, NotFound):
                await ACTIONS[action](room, text)
        file, messages = await export(room, "zadan"), await room.messages()
    for _ in range(2):
        await elsewhere.bring(file, timezone=None)
    async with elsewhere.room(name, create=False) as copy:
        assert (await export(copy, "zadan"), await copy.messages()) == (file, messages)


def test_the_commands_log_export_and_import(tmp_path):
    def run(*words):
        return CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False).stdout

    with Room("cafe", CAST[1:], model=ScriptedModel()) as room:
        room.whisper("Tobin", "saffron")
    assert "User (whisper to Tobin): saffron" in run("log", "cafe")
    assert "saffron" not in run("log", "cafe", "--public") + run("log", "cafe", "--format", "md")
    with pytest.raises(NotFound):
        run("log", "caff")

    file = tmp_path / "cafe.zadan"
    run("export", "cafe", file)
    with pytest.raises(InvalidInput, match="--force"):
        run("export", "cafe", file)
    file.write_text(file.read_text().replace('{"id":2', "{oops"))
    first, second = run("import", file, "--db", tmp_path / "new.db").splitlines()
    assert first == "Imported 1 message into cafe."
    assert second.startswith("Skipped line 3: it is not valid JSON")
