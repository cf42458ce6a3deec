import subprocess
import sys

import pytest

from zadan.settings import load_settings
from zadan.values.errors import InvalidInput
from zadan.values.settings import Settings


@pytest.fixture
def write(home):
    home.mkdir()
    return lambda text, name="settings.toml": (home / name).write_text(text, encoding="utf-8")


def test_without_a_file_no_parser_is_imported():
    assert load_settings() == Settings()
    code = "import sys, zadan.settings as s; s.load_settings(); print('tomllib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_environment_wins_over_the_file(write, monkeypatch):
    write('Model = "ollama:a"\ndb = "a.db"\nthreads = 2\ncontext = 900\n[user]\nname = "まこ"')
    monkeypatch.setenv("ZADAN_MODEL", "openai:b")
    monkeypatch.setenv("ZADAN_DB", "b.db")
    monkeypatch.setenv("ZADAN_THREADS", "6")

    settings = load_settings()

    assert (settings.model, settings.db, settings.threads, settings.context) == ("openai:b", "b.db", 6, 900)
    assert settings.user.name == "まこ"


def test_paths_start_from_the_file(write, home):
    write("", "small.gguf")
    write("""
        model = "local:small.gguf"
        db = "chats.db"
        calendars = ["work.ics", "https://example.com/a.ics"]
        tools = { Dice = "games.py:roll" }
        mcpServers.own = { command = "./serve" }
        mcpServers.installed = { command = "npx", cwd = "work" }
    """)

    settings = load_settings()

    assert (settings.model, settings.db) == (f"local:{home / 'small.gguf'}", str(home / "chats.db"))
    assert settings.calendars == (str(home / "work.ics"), "https://example.com/a.ics")
    assert settings.tools == {"Dice": str(home / "games.py:roll")}
    own, installed = settings.mcp_servers.values()
    assert (own.command, installed.command, installed.cwd) == (str(home / "serve"), "npx", str(home / "work"))


@pytest.mark.parametrize("db", [":memory:", "postgresql://localhost/zadan"])
def test_what_is_not_a_path_stays_as_written(write, db):
    write(f'db = "{db}"\nmodel = "local:owner/repository"')
    assert load_settings() == Settings(db=db, model="local:owner/repository")


def test_another_clients_mcp_file_works_as_it_is(write):
    write('[mcpServers.notes]\nurl = "http://localhost:2/mcp"')
    servers = (
        '"notes": {"url": "old"}, "files": {"type": "stdio", "command": "x", "env": {"A_b": 1, "E": ""}},'
    )
    write('\ufeff{"theme": "dark", // mine\r\n"mcpServers": {' + servers + "}}", "mcp.json")

    servers = load_settings().mcp_servers

    assert servers["notes"].url == "http://localhost:2/mcp"
    assert servers["files"].env == {"A_b": "1", "E": ""}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\nmodle = "a:b"', "line 2: 'modle' is not a key here. Did you mean 'model'?"),
        ("\n\nmodel = a:b", "line 3: this is not valid TOML"),
        ('context = "lots"', "line 1: context can't be 'lots'. Use a whole number."),
        ('\nmemory = "summary."', "line 2: 'summary.' is not a memory mode"),
        ("\nthreads = 0", "line 2: threads is 0"),
        ('\n[endpoints.lab]\napi = "chat"', "line 2: base_url is missing"),
    ],
)
def test_a_broken_file_names_the_line(write, text, message):
    write(text)
    with pytest.raises(InvalidInput) as error:
        load_settings()
    assert f"settings.toml, {message}" in str(error.value)


def test_a_bad_thread_count_names_the_variable(monkeypatch):
    monkeypatch.setenv("ZADAN_THREADS", "many")
    with pytest.raises(InvalidInput, match="ZADAN_THREADS is 'many'"):
        load_settings()
