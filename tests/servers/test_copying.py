import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.support.chatter import texts
from tests.support.postgres import BOTH, location_of
from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom, Character, Room, TextDelta, open_database
from zadan.cli import run
from zadan.store import accounts, schema

CAST = [Character("Oda"), Character("Mirel")]
LATER = """
CREATE TABLE clubs (id {serial}, name TEXT NOT NULL);
INSERT INTO clubs (name) VALUES ('first');
ALTER TABLE rooms ADD COLUMN club BIGINT REFERENCES clubs;
"""


@pytest.fixture
def laptop(tmp_path):
    with Room("quay", CAST, model=ScriptedModel(), db=tmp_path / "laptop.db") as room:
        for number in range(40):
            room.append("User", f"Tab\there, a \\N and 猫 number {number}.\r\n")
        room.whisper("Oda", "The crates hold saffron.")
        room.retry()
    return str(tmp_path / "laptop.db")


def contents(file):
    with closing(sqlite3.connect(file)) as connection:
        return sorted(connection.iterdump())


def test_everything_goes_to_postgresql_and_comes_back_the_same(laptop, url, tmp_path, capsys):
    assert run(["db", "copy", laptop, url]) == 0
    assert run(["db", "copy", url, str(tmp_path / "back.db")]) == 0

    assert capsys.readouterr().out == "Copied 1 room and 43 messages.\n" * 2
    without_counters = [
        [line for line in contents(file) if "sqlite_sequence" not in line]
        for file in (laptop, tmp_path / "back.db")
    ]
    assert without_counters[0] == without_counters[1]


def test_a_copy_keeps_its_secrets_and_takes_new_rooms(laptop, url):
    run(["db", "copy", laptop, url])

    with (
        Room("quay", model=ScriptedModel(), db=url) as old,
        Room("cafe", CAST, model=ScriptedModel(), db=url) as new,
    ):
        assert "saffron" in str(old.prompt("Oda"))
        assert "saffron" not in str(old.prompt("Mirel"))
        assert texts(new.say("Oda, hello.")) == ["Okay."]


async def test_people_keep_their_tokens_and_rooms_through_a_copy(laptop, url, tmp_path):
    def invite(sql, name):
        person = accounts.ensure(sql, name).id
        sql.execute("INSERT INTO members (room, person, name) VALUES (1, ?, 'quay')", (person,))
        return accounts.add_token(sql, person, "api")

    async def copy_after_inviting(name, source, target):
        async with open_database(source) as database:
            token = await database.write(invite, name)
        assert await asyncio.to_thread(run, ["db", "copy", source, target]) == 0
        return token

    back = str(tmp_path / "back.db")
    tokens = [await copy_after_inviting("美咲", laptop, url), await copy_after_inviting("Jin", url, back)]

    async with open_database(back) as database:
        people = [await database.read(accounts.holder, token, "api") for token in tokens]
        members = await database.read(lambda sql: sql.execute("SELECT person FROM members WHERE room = 1"))
    assert [person.name for person in people] == ["美咲", "Jin"]
    assert set(members) == {(person.id,) for person in people}


def test_the_tables_of_a_later_migration_are_copied_too(laptop, url, tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, LATER))
    Room("quay", model=ScriptedModel(), db=laptop).close()
    with closing(sqlite3.connect(laptop)) as connection:
        connection.executescript("INSERT INTO clubs (name) VALUES ('chess'); UPDATE rooms SET club = 2;")

    assert run(["db", "copy", laptop, url]) == run(["db", "copy", url, str(tmp_path / "back.db")]) == 0
    assert "INSERT INTO \"clubs\" VALUES(2,'chess');" in contents(tmp_path / "back.db")


def test_a_database_in_use_is_not_copied_over(laptop, url, capsys):
    with Room("cafe", CAST, model=ScriptedModel(), db=url) as room:
        room.say("Oda, hello.")

        assert run(["db", "copy", laptop, url]) == run(["db", "copy", laptop, laptop]) == 1
        assert capsys.readouterr().err.count("already in use") == 2
        assert len(room.messages()) == 2


def test_a_misspelt_source_makes_no_files(tmp_path, capsys):
    assert run(["db", "copy", str(tmp_path / "a.db"), str(tmp_path / "b.db")]) == 1
    assert run(["db", "backup", str(tmp_path / "b.db"), "--db", str(tmp_path / "a.db")]) == 1

    assert capsys.readouterr().err.count("There is no database at") == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", BOTH)
async def test_a_backup_is_safe_in_the_middle_of_a_reply(kind, tmp_path):
    db, file, going_on = location_of(kind, tmp_path / "chat.db"), tmp_path / "backup.db", asyncio.Event()
    command = ["db", "backup", str(file), "--db", str(db)]
    async with AsyncRoom("quay", CAST, model=ScriptedModel([["Well, so ", going_on, "yes."]]), db=db) as room:
        async for event in room.stream("Oda, is it?"):
            if isinstance(event, TextDelta) and not going_on.is_set():
                assert await asyncio.to_thread(run, command) == 0
                going_on.set()

        assert texts(await room.messages())[1] == "Well, so yes."
    assert await asyncio.to_thread(run, command) == 1  # It is never written over.
    assert file.stat().st_mode & 0o077 == 0
    async with AsyncRoom("quay", model=ScriptedModel(), db=file, create=False) as restored:
        assert texts(await restored.messages())[0] == "Oda, is it?"
