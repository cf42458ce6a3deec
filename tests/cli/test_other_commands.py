from pathlib import Path

import pytest

from zadan import cli
from zadan.cli.notices import Notices
from zadan.values.events import Notice

MODELS = {"/v1/models": {"data": [{"id": "test"}, {"id": "text-embedding-3-small"}]}}


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_listed_command_exists(zadan, name):
    assert f"Usage: zadan {name}" in zadan(name, "--help").out


def test_a_misspelt_command_gets_a_suggestion(zadan):
    result = zadan("romos")
    assert result.status == 2 and "rooms" in result.err


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"asyncio", "zadan.engine"}),
        (["say", "cafe", "hi"], {"prompt_toolkit", "PIL", "regex", "numpy", "zadan.tools", "zadan.web"}),
    ],
)
def test_a_command_imports_only_what_it_needs(start, arguments, unwanted):
    process = start(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in process.communicate()[1].decode().splitlines()}
    assert process.returncode == 0 and "click" in imported and not imported & unwanted


def test_rooms_are_listed_searched_and_erased(zadan, home):
    zadan("say", "cafe", "padding " * 50 + "the saffron is here")
    zadan("say", "喫茶店", "猫が好き")
    assert [row.split()[0] for row in zadan("rooms").out.splitlines()] == ["喫茶店", "cafe"]
    assert "the saffron is here" in zadan("search", "saffron").out
    assert zadan("search", "猫").out.startswith("喫茶店 #1 ")
    assert zadan("rm", "cafe", "nowhere").status == 1 and "cafe" in zadan("rooms").out
    assert zadan("rm", "cafe") == (0, "Erased cafe.\n", "")
    assert not zadan("search", "saffron").out
    assert not any(b"saffron" in file.read_bytes() for file in home.glob("zadan.db*"))


def test_prompt_counts_tokens_and_calls_no_model(zadan, server, stored):
    shown = zadan("prompt", "cafe", "John", "Is it raining?", "--cast", "friends").out
    assert "Is it raining?" in shown and shown.splitlines()[-1].startswith("About ")
    assert not server.requests and not stored("cafe")


def test_a_new_cast_file_works_and_is_never_overwritten(zadan):
    assert zadan("cast", "new").status == 0
    assert zadan("say", "cafe", "hi", "--cast", "cast.toml").status == 0
    Path("cast.toml").write_text("mine")
    assert zadan("cast", "new").status == 1 and Path("cast.toml").read_text() == "mine"
    assert "John, Emily" in zadan("cast", "list").out


def test_an_exported_card_is_a_cast(zadan):
    assert zadan("cast", "export", "emily", "emily.png").status == 0
    assert zadan("say", "solo", "hi", "--cast", "emily.png").out == "Emily: Okay.\n"
    assert zadan("cast", "export", "Emily", "again.json", "--room", "solo").status == 0


def test_models_lists_providers_and_their_chat_models(zadan, server):
    server.pages = MODELS
    overview = zadan("models").out
    assert "OPENAI_API_KEY is set" in overview and server.env["OPENAI_API_KEY"] not in overview
    assert zadan("models", "openai").out == "openai:test\n"


def test_doctor_passes_a_sound_setup_and_changes_nothing(zadan, server, home):
    server.pages = MODELS
    result = zadan("doctor")
    assert (result.status, [line.split()[0] for line in result.out.splitlines()]) == (0, ["ok"] * 3)
    assert not server.requests and not home.exists()


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ("modle = 1", "line 1"),
        ('timezone = "Mars/Base"', "Asia/Tokyo"),
        ('calendars = ["gone.ics"]', "gone.ics"),
        ('[tools]\ndice = "gone.py:roll"', "gone.py"),
        ('[mcpServers.notes]\ncommand = "no-such-program"', "Install it"),
    ],
)
def test_doctor_says_how_to_fix_the_settings(zadan, server, home, settings, remedy):
    server.pages = MODELS
    home.mkdir()
    (home / "settings.toml").write_text(settings)
    result = zadan("doctor")
    [problem] = [line for line in result.out.splitlines() if line.startswith("problem")]
    assert result.status == 1 and remedy in problem


def test_doctor_says_that_a_database_in_memory_keeps_nothing(zadan, server):
    server.pages = MODELS
    assert "note    database: rooms are kept in memory" in zadan("doctor", "--db", ":memory:").out


def test_doctor_finds_a_wrong_model_and_a_stopped_server(zadan, server):
    server.stop()
    report = zadan("doctor", "--model", "openai:text-embedding-3-small").out
    assert "can't chat" in report and "127.0.0.1" in report and report.count("problem") == 2


def test_progress_in_a_log_takes_few_lines(capsys):
    notices = Notices()
    notices(Notice("Downloading (1 GB)"))
    for done in range(1001):
        notices(Notice("Downloading", "progress", done * 10**6, 10**9))
    lines = capsys.readouterr().err.splitlines()
    assert (len(lines), lines[0], lines[-1]) == (11, "Downloading (1 GB)", "100% of 1,000 MB")


def test_an_export_holds_secrets_only_under_a_name_that_asks_for_them(zadan):
    zadan("say", "cafe", "saffron", "--whisper", "Emily")
    assert "names no format" in zadan("export", "cafe", "chat.pdf").err and not Path("chat.pdf").exists()
    for name, is_whole in {"chat.markdown": False, "chat.TXT": False, "chat.zadan": True}.items():
        zadan("export", "cafe", name)
        assert ("saffron" in Path(name).read_text("utf-8")) == is_whole


@pytest.mark.parametrize("card", ["john.png", "john.charx", "john.json"])
def test_importing_a_card_points_to_the_right_option(zadan, card):
    zadan("cast", "export", "John", card)
    assert "--cast" in zadan("import", card).err


def test_a_slash_command_refuses_an_argument_that_it_would_ignore(zadan, stored):
    result = zadan("chat", "cafe", input="John, hi\n/undo 3\n")
    assert result.err == "Write it as /undo, alone\n" and len(stored("cafe")) == 2
