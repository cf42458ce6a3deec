import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import Calls
from zadan import Character, ZadanError
from zadan.values.events import Notice
from zadan.values.settings import McpServer, Settings

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_schedule.py"


@pytest.fixture
def offered(server):
    return lambda: [each["function"]["name"] for each in server.requests[-1].body.get("tools", ())]


@pytest.fixture
def cast_naming(tmp_path):
    def write(*tools):
        path = tmp_path / "stranger.toml"
        path.write_text(f'[[character]]\nname = "Oda"\ntools = {json.dumps(tools)}')
        return path

    return write


async def notices(room):
    return " ".join([event.text async for event in room.stream("Hi.") if isinstance(event, Notice)])


async def test_a_function_in_a_file_serves_the_whole_cast_and_replaces_a_built_in(
    room_with, results, calendar
):
    script = [Calls(("get_schedule", {"start": "2027-01-06T00:00", "end": "2027-01-06T12:00"})), "朝会です。"]
    options = {"tools": [f"{EXAMPLE}:get_schedule"], "calendars": [calendar], "timezone": "Asia/Tokyo"}

    await room_with(script, **options).say("明日の午前中の予定を教えて")

    assert results() == ['[{"title":"朝会","start":"2027-01-06T09:30:00+09:00"}]']


@pytest.mark.parametrize(
    ("source", "name", "cause"),
    [
        ("", "nowhere.py:f", "no file"),
        ("", "mine.py:f", "no function called 'f'"),
        ("def f(:", "mine.py:f", "SyntaxError.*line 1"),
        ("raise SystemExit", "mine.py:f", "failed to load"),
        ("", "mine.py", "FILE.py:FUNCTION"),
        ("", "calculater", "no tool called 'calculater'. Choose from calculator"),
    ],
)
async def test_a_tool_that_cannot_be_loaded_says_why(room_with, tmp_path, monkeypatch, source, name, cause):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(source)

    with pytest.raises(ZadanError, match=cause):
        await room_with(["Hi."], tools=[name]).say("Hi.")


async def test_a_cast_file_cannot_load_code(room_with, cast_naming, tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef f(): ...")
    cast = cast_naming(f"{tmp_path / 'mine.py'}:f")

    with pytest.raises(ZadanError, match="only names its tools"):
        await room_with(["Hi."], cast=cast, consent=lambda question: "always").say("Hi.")
    assert not (tmp_path / "ran").exists()


async def test_a_cast_file_gets_only_the_calculator_until_the_user_agrees(
    room_with, cast_naming, offered, calendar, tmp_path
):
    ran = tmp_path / "ran"
    (tmp_path / "mine.py").write_text(f"open({str(ran)!r}, 'w').close()\ndef f(): ...")
    settings = Settings(
        calendars=(str(calendar),),
        tools={"mine": f"{tmp_path / 'mine.py'}:f"},
        mcp_servers={"notes": McpServer(command=sys.executable, args=(str(tmp_path / "mine.py"),))},
        allow=("read_page",),
    )
    cast = cast_naming("calculator", "read_page", "get_schedule", "mine", "notes")

    assert "--tool read_page" in await notices(room_with(["Hi."], cast=cast, settings=settings))
    assert offered() == ["calculator"] and not ran.exists()

    asked = []

    def consent(question):
        asked.append(question.name)
        return question.name != "notes"

    room = room_with(["Hi."], cast=cast, settings=settings, consent=consent)
    await room.prompt("Oda")
    assert not asked
    await room.say("Hi.")
    await room.say("Hi again.")
    assert asked == ["read_page", "get_schedule", "mine", "notes"]

    await room_with(["Hi."], cast=cast, settings=settings).say("Hi.")
    assert offered() == ["calculator", "get_schedule", "mine", "read_page"]


async def test_two_functions_cannot_share_a_name_though_one_may_be_given_twice(room_with, offered):
    first, second = (lambda: 1), (lambda: 2)

    await room_with(["Hi."], first, tools=[first]).say("Hi.")
    assert len(offered()) == 1
    with pytest.raises(ZadanError, match="Two tools are called"):
        await room_with(["Hi."], first, second).say("Hi.")


async def test_a_tool_belongs_to_the_character_that_has_it(room_with, results):
    cast = [Character("Mirel", tools=["read_page"]), Character("Tobin", tools=["calculator"])]

    await room_with([Calls(("read_page", {})), "No."], cast=cast).say("Tobin, go.")

    assert "no tool called 'read_page'" in results()[0]


async def test_an_mcp_server_from_the_settings_is_used_and_a_broken_one_is_reported(room_with, results):
    servers = {
        "notes": McpServer(command=sys.executable, args=(str(Path(__file__).with_name("notes_server.py")),)),
        "broken": McpServer(command=sys.executable, args=("-c", "")),
    }
    script = [Calls(("notes_add", {"text": "牛乳"}), ("notes_read", {})), "Noted."]
    room = room_with(
        script, "notes", tools=["broken"], settings=Settings(mcp_servers=servers), allow=["notes_add"]
    )

    assert "broken did not start" in await notices(room)
    assert results() == ["Saved.", "None: ['牛乳']"]


async def test_someone_with_a_google_search_engine_is_told_once(room_with, monkeypatch):
    monkeypatch.setenv("GOOGLE_CSE_ID", "0123")

    assert "uses Tavily instead" in await notices(room_with(["Hi."], tools=["web_search"]))
    assert "Google" not in await notices(room_with(["Hi."], tools=["web_search"]))


@pytest.mark.parametrize(("tools", "loaded"), [([], []), (["calculator"], ["docstring_parser"])])
def test_only_the_libraries_of_the_tools_in_use_are_imported(server, tools, loaded):
    script = f"""if True:
        import sys
        from zadan import Character, Room
        Room("a", [Character("Oda", tools={tools})], model="openai:test", db=":memory:").say("Hi.")
        libraries = ["docstring_parser", "icalendar", "dateparser", "mcp", "trafilatura", "pydantic"]
        print([name for name in libraries if name in sys.modules])
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=os.environ)

    assert done.stdout.strip() == str(loaded), done.stderr
