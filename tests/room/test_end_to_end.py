"""Whole rooms against servers over HTTP, and in processes of their own."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest

import zadan
from tests.support.chatter import authors, settle, texts
from tests.support.scripted import ScriptedModel
from tests.support.server import Error, ModelServer, Raw, chunk, ending, text_of
from zadan import Character, Message, Notice, Room

# The database makes no difference to any of these.
pytestmark = pytest.mark.parametrize("db", ["sqlite"], indirect=True)

README = Path(__file__).parent.parent.parent / "README.md"


@pytest.fixture
def server(monkeypatch, db):
    monkeypatch.setattr("zadan.models.transport.FIRST_WAIT", 0)
    with ModelServer() as server:
        for name, value in (server.env | {"ZADAN_MODEL": "openai:test", "ZADAN_DB": str(db)}).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def own_servers(server, home, monkeypatch):
    """A server for Mirel and one for Tobin, each with a key and a provider's name of its own."""
    with ExitStack() as running:
        servers = {name: running.enter_context(ModelServer()) for name in ("mirel", "tobin")}
        home.mkdir(exist_ok=True)
        with (home / "settings.toml").open("w") as settings:
            for name, each in servers.items():
                monkeypatch.setenv(f"{name.upper()}_KEY", f"key-of-{name}")
                print(f'[endpoints.{name}]\nbase_url = "{each.url}"', file=settings)
                print(f'key_variable = "{name.upper()}_KEY"', file=settings)
        yield servers.values()


def test_the_one_called_answers_in_any_script(open_room):
    room = open_room(ScriptedModel(), cast=[Character(name) for name in ("ひなた", "蓮", "서윤", "Zoë")])
    calls = {
        "蓮くん、おはよう": "蓮",
        "ひなたちゃんはどう思う？": "ひなた",
        "서윤아, 뭐 해?": "서윤",
        "Zoë, you there?": "Zoë",
    }

    assert [authors(room.say(line)) for line in calls] == [[name] for name in calls.values()]
    assert [each.reason for each in room.messages()[1::2]] == ["named"] * 4
    assert room.say("蓮根が好き")[0].reason != "named"


def test_every_speaker_is_told_who_the_others_are(open_room, server):
    assert authors(open_room(None).say("Everyone, hello.")) == ["Mirel", "Tobin", "Oda"]

    for request in server.requests:
        personas = dict(
            re.findall(r"^## (\w+)$\n?(.*)", request.body["messages"][0]["content"], re.MULTILINE)
        )
        assert personas == {
            "Mirel": "A calm harbour pilot.",
            "Tobin": "Mirel's rash brother, a cook.",
            "Oda": "",
        }
        assert request.text.count("calm") == request.text.count("rash") == 1


def test_an_overflow_and_then_a_failed_summary_lose_nothing(open_room, server):
    def answer(body):
        if len(text_of(body)) > 1500:
            refused.add("too long")
            return Error(400, "This model's maximum context length is 1500 tokens.")
        if text_of(body).endswith("[Oda、日本語で返事]"):
            return "はい。"
        refused.add("summary")
        return Error(500) if is_down else "船の話をした。"

    def talk(numbers):
        for number in numbers:
            lines.append(f"Oda、今日は{number}番目の船について、とても長い話をしたいと思います。")
            assert texts(room.say(lines[-1])) == ["はい。"]
            settle(room)

    server.script, refused, lines, is_down = answer, set(), [], True
    room = open_room(None)
    talk(range(40))
    assert refused == {"too long", "summary"}
    assert not any(room.run(zadan.summaries).values())

    is_down = False
    talk(range(40, 65))
    assert "船の話をした。" in str(room.prompt("Oda"))
    assert texts(room.messages())[::2] == lines


def test_each_character_uses_its_own_server_and_outlives_anothers(open_room, own_servers, server):
    mirels, tobins = own_servers
    cast = [
        Character("Tobin", model="tobin:rash", temperature=1.5),
        Character("Mirel", model="mirel:calm", temperature=0),
    ]
    room = open_room(None, cast=cast)
    room.say("Everyone, hello.")
    tobins.stop()
    events = list(room.stream("Everyone, hello again."))

    def sent_to(one):
        return [(r.body["model"], r.body["temperature"], r.headers["Authorization"]) for r in one.requests]

    assert sent_to(mirels) == [("calm", 0, "Bearer key-of-mirel")] * 2
    assert sent_to(tobins) == [("rash", 1.5, "Bearer key-of-tobin")]
    assert not server.requests
    assert authors(events[-1].replies) == ["Mirel"]
    assert any(each.text.startswith("Tobin couldn't answer") for each in events if isinstance(each, Notice))


def test_a_signature_is_demanded_by_one_server_and_never_seen_by_the_other(open_room, own_servers):
    def tide() -> str:
        """Tell the tide."""
        return "High."

    def signing(body):
        sent = json.dumps(body)
        if "tool_calls" in sent:
            return "It is high." if "c2VhbGVk" in sent else Error(400, "The signature is missing.")
        signature = {"google": {"thought_signature": "c2VhbGVk"}}
        call = {"id": "a", "function": {"name": "tide", "arguments": "{}"}, "extra_content": signature}
        return Raw(chunk({"tool_calls": [call]}), ending())

    mirels, tobins = own_servers
    mirels.script = signing
    cast = [Character("Mirel", model="mirel:a", tools=[tide]), Character("Tobin", model="tobin:b")]

    assert texts(open_room(None, cast=cast).say("Everyone, how is the tide?")) == ["It is high.", "Okay."]
    assert "Mirel: It is high." in tobins.requests[0].text
    assert "c2VhbGVk" not in json.dumps(tobins.requests[0].body)


def test_a_strict_server_refuses_nothing_and_can_tell_who_spoke(open_room, server):
    room = open_room(None, cast=[Character("Dr. Oda", greetings=["Come in."]), Character("ひなた")])
    server.script = ["Good morning.", "おはよう。", "Tea?", "はい。", "Good."]
    room.say("Everyone, good morning.")
    room.append("User", "One thing.")
    room.append("User", "And another.")
    room.run(zadan.go_on)
    room.whisper("ひなた", "Psst.")
    room.say("Dr. Oda, well?")

    for request in server.requests:
        system, *turns = (message["role"] for message in request.body["messages"])
        assert (system, turns) == ("system", ["user", "assistant"] * (len(turns) // 2) + ["user"])
        assert all(
            re.fullmatch(r"[\w-]+", each.get("name", "-"), re.ASCII) for each in request.body["messages"]
        )
    for line in ("Dr. Oda: Come in.", "Dr. Oda: Good morning.", "ひなた: おはよう。", "User: And another."):
        assert line in server.requests[-1].text


@pytest.mark.parametrize("encoding", ["cp932", "cp949", "cp1252"])
@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig"])
def test_a_cast_file_and_a_pipe_are_utf8_whatever_the_locale(server, tmp_path, encoding, saved_as):
    text = "こんにちは 안녕 🍵"
    (tmp_path / "cast.toml").write_text('[[character]]\nname = "서윤"\npersona = "抹茶が好き。"', saved_as)
    server.script = [text]
    locale = {"PYTHONIOENCODING": encoding, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "zadan", "say", "cafe", "-", "--cast", tmp_path / "cast.toml"]

    printed = subprocess.check_output(command, input=text.encode(), env=os.environ | locale)

    assert printed.decode().strip().endswith(text)
    assert text in server.requests[0].text and "抹茶が好き。" in server.requests[0].text
    with Room("cafe") as room:
        assert [(each.author, each.text) for each in room.messages()] == [("User", text), ("서윤", text)]


def test_a_process_for_each_line_sends_what_one_long_run_does(server):
    lines = ["Everyone, hello.", "Emily, what do you draw?", "Why that?"]
    program = "import sys, zadan; [print(each.to_json()) for each in zadan.Room(7).say(sys.argv[1])]"
    printed = [subprocess.check_output([sys.executable, "-c", program, line]) for line in lines]
    apart, server.requests = [request.body["messages"] for request in server.requests], []

    with Room(8) as room:
        for line in lines:
            room.say(line)

    assert apart == [request.body["messages"] for request in server.requests]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(apart))
    with Room(7) as room:
        replies = [each for each in room.messages() if each.author != "User"]
    assert [Message.from_json(line) for line in b"".join(printed).decode().splitlines()] == replies


async def test_the_first_example_runs_twice_in_a_script_a_notebook_and_a_thread(server, capsys):
    twice = 2 * re.findall(r"```python\n(.*?)```", README.read_text("utf-8"), re.DOTALL)[0]

    script = subprocess.run([sys.executable, "-c", twice], capture_output=True, text=True, check=True)
    assert script.stderr == ""
    assert script.stdout.count("Okay.") >= 2

    exec(twice, {})  # As in a notebook's cell, an event loop is running.
    assert capsys.readouterr().out.count("Okay.") >= 2

    worker = threading.Thread(target=exec, args=(twice, {}))
    worker.start()
    worker.join()
    assert capsys.readouterr().out.count("Okay.") >= 2
