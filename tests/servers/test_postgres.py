import asyncio
import sys
import threading

import pytest

from tests.support.chatter import texts
from tests.support.postgres import PASSWORD, shared_postgres
from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom, Character, InvalidInput, StoreError, TextDelta, open_database
from zadan.store import leases, rooms, schema
from zadan.store.postgres import CONNECTIONS

CAST = [Character("Oda")]


def count_rooms(sql):
    return sql.execute("SELECT count(*) FROM rooms")[0][0]


async def test_servers_that_start_at_once_migrate_once(url):
    async def start():
        async with open_database(url) as database:
            return await database.read(lambda sql: sql.execute("SELECT count(*) FROM migrations"))

    assert await asyncio.gather(*(start() for _ in range(6))) == [[(len(schema.MIGRATIONS),)]] * 6


async def test_a_read_sees_one_moment(url):
    has_begun, has_written = threading.Event(), threading.Event()

    def count_twice(sql):
        before = count_rooms(sql)
        has_begun.set()
        has_written.wait(20)
        return before, count_rooms(sql)

    async with open_database(url) as database:
        reading = asyncio.create_task(database.read(count_twice))
        await asyncio.to_thread(has_begun.wait)
        async with AsyncRoom("quay", CAST, model=ScriptedModel(), db=database):
            has_written.set()

        assert await reading == (0, 0)
        assert await database.read(count_rooms) == 1


async def test_connections_are_few_and_none_is_held_while_a_model_streams(url):
    going_on = asyncio.Event()
    model = ScriptedModel([[going_on, "Yes."]])
    async with open_database(f"{url}&application_name=counted") as database:
        many = [AsyncRoom(f"room {n}", CAST, model=model, db=database) for n in range(CONNECTIONS * 3)]
        rounds = asyncio.gather(*(room.say("Hello.") for room in many))
        while len(model.requests) < len(many):  # More streams than connections have begun.
            await asyncio.sleep(0.01)
        states = shared_postgres().execute(
            "SELECT 1 FROM pg_stat_activity WHERE application_name = 'counted'"
        )
        going_on.set()

        assert 1 <= len(states) <= CONNECTIONS
        assert [texts(replies) for replies in await rounds] == [["Yes."]] * len(many)


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://zadan:s3cret@127.0.0.1:{port}/postgres",
        "postgres://zadan@127.0.0.1:{port}/postgres?password=s3cret",
        "postgresql://zadan:p@s3cret@127.0.0.1:{port}/postgres",
        "postgresql://zadan:s3cret/s3cret@127.0.0.1:{port}/postgres",
        "postgresql://zadan:s3cret%zz@127.0.0.1:{port}/postgres",
        "postgresql://zadan:s3cret@127.0.0.1:{port}/postgres?colour=red",
        "mysql://zadan:s3cret@127.0.0.1:{port}/postgres",
    ],
)
async def test_no_message_shows_the_password(address):
    with pytest.raises((StoreError, InvalidInput)) as raised:
        async with open_database(address.format(port=shared_postgres().port)):
            pass

    assert "s3cret" not in f"{raised.value} {raised.value.__cause__}"


async def test_a_missing_driver_is_explained(monkeypatch, url):
    monkeypatch.setitem(sys.modules, "zadan.store.postgres", None)

    with pytest.raises(InvalidInput, match=r"\.\[postgres\]"):
        await AsyncRoom("quay", db=url).messages()


async def test_a_reply_with_a_nul_in_it_is_stored(url):
    async with AsyncRoom("quay", CAST, model=ScriptedModel(["A\0B?"]), db=url) as room:
        await room.say("What? $1 epoch()")

        assert texts(await room.messages()) == ["What? $1 epoch()", "AB?"]


async def test_an_outage_is_explained_loses_nothing_and_ends_by_itself(postgres):
    async with AsyncRoom("quay", CAST, model=ScriptedModel(), db=postgres.new_database()) as room:
        await room.say("One.")
        postgres.crash()
        with pytest.raises(StoreError, match="Can't reach the database") as raised:
            await room.say("Two.")
        postgres.start()
        await asyncio.sleep(0.1)
        await room.say("Three.")

        assert PASSWORD not in str(raised.value)
        assert texts(await room.messages()) == ["One.", "Okay.", "Three.", "Okay."]


async def test_a_reply_outlasts_a_restart_of_the_database(postgres):
    going_on = asyncio.Event()
    model = ScriptedModel([["Well, I think ", going_on, "so."]])
    async with AsyncRoom("quay", CAST, model=model, db=postgres.new_database()) as room:
        async for event in room.stream("Is it?"):
            if isinstance(event, TextDelta) and not going_on.is_set():
                postgres.crash()
                going_on.set()
                await asyncio.to_thread(postgres.start)

        assert [(each.text, each.status) for each in await room.messages()][1:] == [
            ("Well, I think so.", "complete")
        ]


async def test_a_writer_that_freezes_in_a_transaction_lets_go_of_the_room(url, monkeypatch):
    monkeypatch.setattr("zadan.store.postgres.connection.SILENCE_SECONDS", 0.1)
    has_locked, thawing = threading.Event(), threading.Event()

    def freeze(sql):
        rooms.lock(sql, 1)
        has_locked.set()
        thawing.wait(20)

    async with open_database(url) as stalled:
        monkeypatch.setattr("zadan.store.postgres.connection.SILENCE_SECONDS", 5)
        async with AsyncRoom("quay", CAST, model=ScriptedModel(), db=url) as room:
            frozen = asyncio.create_task(stalled.write(freeze))
            await asyncio.to_thread(has_locked.wait)

            assert texts(await room.say("Hello.")) == ["Okay."]
            assert not frozen.done()
            thawing.set()
            with pytest.raises(StoreError):
                await frozen


async def test_a_lease_is_judged_by_the_databases_clock(url, monkeypatch):
    async with AsyncRoom("quay", CAST, model=ScriptedModel(), db=url) as room:
        database = (await room.state()).database
        await database.write(lambda sql: leases.take(sql, rooms.lock(sql, 1), leases.new_holder()))
        monkeypatch.setattr("time.time", lambda: 4e9)

        assert leases.is_held(await database.read(rooms.load, 1))


async def test_a_container_with_the_same_host_name_is_not_taken_for_dead(url):
    computer, _, _ = leases.new_holder().rsplit(" ", 2)
    async with AsyncRoom("quay", CAST, model=ScriptedModel(), db=url) as room:

        async def is_held_by(holder):
            await (await room.state()).write(lambda sql, here: leases.take(sql, here, holder))
            return leases.is_held((await room.state()).snapshot)

        assert not await is_held_by(f"{computer} 99999999 a")
        assert await is_held_by(f"{computer.split()[0]} elsewhere 99999999 a")
