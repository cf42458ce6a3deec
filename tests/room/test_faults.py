import asyncio

import pytest

import zadan
from tests.support.chatter import authors, chat_on, texts
from tests.support.scripted import ScriptedModel
from tests.support.server import Cut, Error, ModelServer, text_of
from zadan import AsyncRoom, Character, ModelError, Notice, StoreError, TextDelta
from zadan.store.database import Unreachable
from zadan.values.errors import ContextOverflow
from zadan.values.model import Restart


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr("zadan.models.transport.FIRST_WAIT", 0)
    servers = []

    def serve(script):
        servers.append(ModelServer(script).__enter__())
        for name, value in servers[-1].env.items():
            monkeypatch.setenv(name, value)
        return servers[-1]

    yield serve
    for server in servers:
        server.__exit__(None, None, None)


def test_a_stream_that_just_ends_is_never_stored_as_complete(open_room, serve):
    serve([Cut("Half a ")])
    room = open_room("openai:test")

    with pytest.raises(ModelError, match="Oda couldn't answer"):
        room.say("Oda, tell me.")

    assert [(each.text, each.status) for each in room.messages()] == [
        ("Oda, tell me.", "complete"),
        ("Half a", "failed"),
    ]


def test_a_reply_that_starts_again_replaces_what_was_shown(open_room):
    room = open_room(ScriptedModel([["Wrong st", Restart(), "Right."]]))

    assert zadan.TextReplaced in map(type, room.stream("Oda, go."))
    assert texts(room.messages())[1] == "Right."


def test_a_rate_limit_is_waited_out(open_room, serve):
    server = serve([Error(429, headers={"retry-after-ms": "20"}), "At last."])

    assert texts(open_room("openai:test").say("Oda, hello.")) == ["At last."]
    assert len(server.requests) == 2


@pytest.mark.parametrize("says", ["This model's maximum context length is 1500 tokens.", "Too long."])
def test_an_overflow_sends_less_succeeds_and_is_remembered(open_room, serve, says):
    def answer(body):
        too_long = len(text_of(body)) > 1500  # This server counts a token for every character.
        refusals.append(too_long)
        return Error(400, says, code="context_length_exceeded") if too_long else "はい。"

    refusals = []
    serve(answer)
    room = open_room("openai:test")
    for number in range(300):
        room.append("User", f"今日は{number}番目の長い話をします。")

    assert texts(room.say("Oda, 聞いてる？")) == ["はい。"]
    assert any(refusals)

    refusals.clear()
    open_room(None, cast=None).say("Oda, まだ聞いてる？")
    assert not refusals[0]
    assert len(room.messages()) == 304


def test_a_model_too_small_for_any_prompt_says_so(open_room, serve):
    serve([Error(400, code="context_length_exceeded")])

    with pytest.raises(ModelError, match="Even the shortest prompt"):
        open_room("openai:test").say("Oda, hello.")


def test_one_speakers_failure_is_reported_by_name_and_the_others_answer(open_room):
    broken = ScriptedModel([ModelError("The server is down.")], spec="test:broken")
    room = open_room(ScriptedModel(), cast=[Character("Tobin", model=broken), Character("Mirel")])

    events = list(room.stream("Everyone, hello."))

    assert authors(events[-1].replies) == ["Mirel"]
    assert [each.text for each in events if isinstance(each, Notice)] == [
        "Tobin couldn't answer. The server is down."
    ]


def test_one_cause_gets_one_message_and_the_line_can_be_retried(open_room):
    room = open_room(ScriptedModel([*(ModelError("Wrong key.") for _ in range(3)), "Here."]))

    with pytest.raises(ModelError, match=r"^Mirel and Tobin and Oda couldn't answer. Wrong key.$"):
        room.say("Everyone, hello.")

    assert authors(room.retry()) == ["Mirel", "Tobin", "Oda"]


def test_an_empty_reply_is_asked_for_again_and_then_explained(open_room):
    assert texts(open_room(ScriptedModel(["Tobin: Not me.", "Me."])).say("Oda, who?")) == ["Me."]
    with pytest.raises(ModelError, match="empty reply"):
        open_room(ScriptedModel([" "])).say("Oda, who?")


async def test_stopping_keeps_the_partial_reply_and_starts_nobody_else(cast):
    model = ScriptedModel([["Well, ", "I think", asyncio.Event()], "Next."])
    async with AsyncRoom("quay", cast, model=model, db=":memory:") as room:
        async for event in room.stream("Everyone, thoughts?"):
            if isinstance(event, TextDelta):
                (await room.rounds()).stop()

        assert [(each.text, each.status) for each in await room.messages()][1:] == [
            ("Well, I think", "interrupted")
        ]
        assert texts(await room.say("Oda, you?")) == ["Next."]


async def test_a_cancelled_caller_frees_the_room(db, cast):
    async with (
        AsyncRoom("quay", cast, model=ScriptedModel([[asyncio.Event()]]), db=db) as stuck,
        AsyncRoom("quay", model=ScriptedModel(), db=db) as other,
    ):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(stuck.say("Oda, one."), 0.2)

        assert texts(await asyncio.wait_for(other.say("Oda, two."), 5)) == ["Okay."]


async def test_two_writers_take_turns_and_each_sees_the_others_lines(db, cast):
    def count_lines(request):
        return f"I have heard {str(request.prompt).count('Oda, line')}."

    async def send_five():
        async with AsyncRoom("quay", cast, model=ScriptedModel(count_lines), db=db) as room:
            for _ in range(5):
                await room.say("Oda, line.")
            return await room.messages()

    chat = max(await asyncio.gather(send_five(), send_five()), key=len)

    assert texts(chat)[1::2] == [f"I have heard {count}." for count in range(1, 11)]


async def test_a_writer_that_stalls_past_its_lease_can_write_no_more(db, cast):
    waking = asyncio.Event()
    stalled_model = ScriptedModel([[waking, "Too late."]])
    async with (
        AsyncRoom("quay", cast, model=stalled_model, db=db) as stalled,
        AsyncRoom("quay", model=ScriptedModel(), db=db) as other,
    ):
        first = asyncio.create_task(stalled.say("Oda, one."))
        while not stalled_model.requests:
            await asyncio.sleep(0.01)
        await (await other.state()).database.write(lambda sql: sql.execute("UPDATE rooms SET expires = 0"))
        await other.say("Oda, two.")
        waking.set()

        with pytest.raises(StoreError, match="took the room over"):
            await first
        assert texts(await other.messages()) == ["Oda, one.", "Oda, two.", "Okay."]


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_a_file_that_is_no_database_is_reported_and_left_alone(open_room, tmp_path):
    (tmp_path / "chat.db").write_bytes(b"my diary " * 500)

    with pytest.raises(StoreError, match="left as it is"):
        open_room(ScriptedModel())

    assert (tmp_path / "chat.db").read_bytes() == b"my diary " * 500


async def test_a_database_from_a_newer_version_is_refused(open_room, db):
    async with zadan.open_database(db) as database:
        await database.write(lambda sql: sql.execute("INSERT INTO migrations VALUES (999)"))

    with pytest.raises(StoreError, match="Upgrade zadan"):
        open_room(ScriptedModel())


def test_a_failed_summary_holds_up_nothing_and_is_tried_again(open_room):
    def answer(request):
        return "Quite so." if not request.background else ModelError("Down.") if is_down else "Boats, mostly."

    is_down = True
    room = open_room(ScriptedModel(answer), context=900)
    chat_on(room, 25)
    assert len(room.messages()) == 50
    assert not any(room.run(zadan.summaries).values())

    is_down = False
    chat_on(room, 17)
    assert "Boats, mostly." in str(room.prompt("Oda"))


def test_refusals_that_a_smaller_prompt_does_not_cure_teach_the_room_nothing(open_room):
    def answer(request):
        return ContextOverflow("Too long.") if is_broken or request.background else "Quite so."

    is_broken = False
    room = open_room(ScriptedModel(answer), context=900)
    chat_on(room, 30)
    is_broken = True
    with pytest.raises(ModelError):
        room.say("Oda, hello.")

    assert room.run(zadan.setup_of).windows == {}


def test_a_characters_misspelt_model_is_refused_by_name(open_room):
    with pytest.raises(zadan.InvalidInput, match="Tobin's model"):
        open_room(ScriptedModel(), cast=[Character("Tobin", model="nope:x")])


def test_a_closed_room_in_memory_does_not_come_back_empty(cast):
    with zadan.Room(42, cast, model=ScriptedModel(), db=":memory:") as room:
        room.whisper(cast[0], "Psst.")

    with pytest.raises(StoreError, match="has been closed"):
        room.messages()


async def test_a_save_whose_answer_was_lost_counts_once(db, cast, monkeypatch):
    async with zadan.open_database(db) as database:
        write, lost = database.write, []

        async def forgetful(work, *args):
            result = await write(work, *args)
            if not lost and (await zadan.usage(room)).input:
                lost.append(True)
                raise Unreachable("The connection broke after the commit.")
            return result

        async with zadan.AsyncRoom("quay", cast, model=ScriptedModel(["Aye."]), db=database) as room:
            monkeypatch.setattr(database, "write", forgetful)
            [reply] = await room.say("Mirel, ready?")

            assert lost
            assert await zadan.usage(room) == reply.usage
