"""JSON lines and SillyTavern logs."""

import asyncio
import json
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from zadan import Cast, Character, InvalidInput, alternatives, list_rooms, search
from zadan.features.presence import setup_of

CAST = [Character("Mirel", aliases=["ミレル"]), Character("Tobin")]
HEADER = {"user_name": "unused", "character_name": "unused", "chat_metadata": {}}
one_database = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)


def line(author, text, **more):
    return {"author": author, "text": text} | more


def tavern(name, mes, minute=0, **more):
    return {
        "name": name,
        "is_user": name == "Ren",
        "send_date": f"May 3, 2024 2:{minute:02}pm",
        "mes": mes,
    } | more


async def members(install, name="chat"):
    async with install.room(name) as room:
        cast = (await setup_of(room)).cast
    return cast.user.name, [character.name for character in cast.characters]


async def test_a_group_log_keeps_its_speakers_and_names_its_damaged_line(here):
    log = [HEADER, tavern("Ren", "Tea?"), tavern("Oda", "Yes."), '{"name":"Oda","me', tavern("서윤", "네")]
    report = await here.bring(log)

    assert (report.rooms, report.imported, [each.line for each in report.skipped]) == (("chat",), 3, [4])
    assert await here.said() == ["Ren: Tea?", "Oda: Yes.", "서윤: 네"]
    assert await members(here) == ("Ren", ["Oda", "서윤"])
    assert [message.text for _, message in await search(here.database, "tea")] == ["Tea?"]


async def test_the_sample_log_loads(here, shared):
    report = await here.bring((shared / "samples/chats/constructed_group.jsonl").read_bytes())
    assert (report.imported, report.alternatives, report.skipped, report.notes) == (6, 1, (), ())


async def test_swipes_are_alternatives_and_the_shown_text_wins(here):
    swiped = tavern("Oda", "two, edited", swipes=["one", "two", {"message": "three"}], swipe_id=1)
    await here.bring([tavern("Ren", "Count."), swiped, tavern("Ren", "Good.")])

    assert await here.said() == ["Ren: Count.", "Oda: two, edited", "Ren: Good."]
    async with here.room() as room:
        versions = await alternatives(room, (await room.messages())[1].id)
    assert [each.text for each in versions] == ["one", "two, edited", "three"]


async def test_a_hidden_line_reaches_nobody_and_a_narrator_reaches_all(here):
    await here.bring(
        [
            tavern("Oda", "saffron", is_system=True),
            tavern("System", "It thunders.", extra={"type": "narrator"}),
            tavern("Oda", "Oh."),
        ]
    )
    prompt = await here.prompt("Oda")
    assert "It thunders." in prompt
    assert "saffron" not in prompt
    assert await members(here) == ("User", ["Oda"])


async def test_two_cards_of_one_name_are_two_characters(here):
    await here.bring(
        [tavern("Oda", "a", original_avatar="Oda.png"), tavern("Oda", "b", original_avatar="2.png")]
    )
    assert await here.said() == ["Oda: a", "Oda 2: b"]


@pytest.mark.parametrize(
    "at",
    [
        "2024-06-05T05:56:00.000Z",
        "2024-06-05 14:56",
        1717566960000,
        "1717566960000",
        1717566960.0,
        "June 5, 2024 2:56pm",
        "2024-6-5 @14h 56m 00s 0ms",
        "2024-6-5@14h56m00s",
        "2024/06/05 2:56 PM",
        "2:56 pm on 5 June, 2024",
        "Wed Jun 05 2024 14:56:00 GMT+0900 (Japan Standard Time)",
        "2024年6月5日(水) 午後2時56分",
        "2024년 6월 5일 오후 2:56",
        "2024. 6. 5. 14:56",
    ],
)
async def test_a_time_is_read_however_it_is_spelt(here, at):
    await here.bring([line("Oda", "Now.", at=at)], timezone="Asia/Tokyo")
    assert (await here.messages())[0].at == datetime(2024, 6, 5, 5, 56, tzinfo=UTC)


@pytest.mark.parametrize("at", ["01/02/2024", "June 5", "soon", "9999-12-31T23:00-12:00", 1e300])
async def test_a_doubtful_time_stops_the_import_and_leaves_nothing(here, at):
    with pytest.raises(InvalidInput, match=r"line 1501: .* Write it as"):
        await here.bring([line("Oda", "Fine.")] * 1500 + [line("Oda", "When?", at=at)])
    assert await list_rooms(here.database) == []


@pytest.mark.parametrize(
    "save",
    [
        lambda lines: "\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)),
        lambda lines: "\r".join(map(json.dumps, lines)),
        lambda lines: json.dumps(lines),
        lambda lines: [json.dumps(each)[:-1] + ",}" for each in lines],
        lambda lines: json.dumps(lines, indent=2),
        lambda lines: "\n".join(json.dumps(each, indent=2) for each in lines),
        lambda lines: [{key.title(): value for key, value in each.items()} for each in lines],
    ],
)
async def test_a_file_reads_the_same_however_it_was_saved(here, save):
    report = await here.bring(save([line("User", "やあ"), line("Oda", "안녕\nhi")]))
    assert (await here.said(), report.skipped) == (["User: やあ", "Oda: 안녕\nhi"], ())


async def test_the_person_is_named_and_never_guessed(here):
    log = [line("Ren", "Hi."), line("Oda", "Hello."), line("oda", "Again.")]
    assert "--me" in (await here.bring(log)).notes[0]
    await here.bring(log, room="mine", person="ren")
    assert await members(here) == ("User", ["Ren", "Oda"])
    assert await members(here, "mine") == ("Ren", ["Oda"])


async def test_lines_follow_the_head_of_a_room_under_its_own_names(here):
    async with here.room(cast=CAST) as room:
        await room.append("User", "Before.")
        report = await here.bring(
            [tavern("Ren", "Hi."), tavern("ミレル", "Hey."), tavern("Oda", "Hm.")], room="chat"
        )
        assert "Hey." in str(await room.prompt("Tobin"))
    assert await here.said() == ["User: Before.", "User: Hi.", "Mirel: Hey.", "Oda: Hm."]
    assert "Oda" in report.notes[0]


async def test_a_given_cast_brings_no_greeting_and_takes_the_persons_name(here):
    await here.bring(
        [tavern("Ren", "Hi.")], cast=Cast([Character("Oda", "A potter.", greetings=["Welcome."])])
    )
    assert await here.said() == ["Ren: Hi."]
    assert "A potter." in await here.prompt("Oda")


@pytest.mark.parametrize("mark", [{"audience": ["mirel"]}, {"audience": "Mirel"}, {"whisper": "Mirel"}])
@pytest.mark.parametrize("cast", [None, Cast(CAST)])
async def test_a_whisper_reaches_only_its_listener(here, mark, cast):
    await here.bring([line("User", "saffron", **mark), line("Tobin", "Hm?"), line("Mirel", "Oh.")], cast=cast)
    assert "saffron" in await here.prompt("Mirel")
    assert "saffron" not in await here.prompt("Tobin")


@pytest.mark.parametrize("at", [None, "2024-05-03"])
async def test_a_grown_log_adds_only_its_new_lines_after_what_was_said_since(here, at):
    log = [line("Oda", text, at=at) for text in ("Yes.", "Yes.", "No.", "Yes.")]
    await here.bring(log[:2])
    assert (await here.bring(log[:2])).imported == 0
    async with here.room() as room:
        await room.append("User", "Meanwhile.")

    report = await here.bring(log)

    assert (report.imported, report.known) == (2, 2)
    assert await here.said() == ["Oda: Yes.", "Oda: Yes.", "User: Meanwhile.", "Oda: No.", "Oda: Yes."]


async def test_a_log_that_went_on_from_a_new_swipe_is_followed(here):
    await here.bring([tavern("Ren", "Count."), tavern("Oda", "one", 1)])
    swiped = tavern("Oda", "two", 1, swipes=["one", "two"], swipe_id=1)
    await here.bring([tavern("Ren", "Count."), swiped, tavern("Ren", "Good.", 2)])
    assert await here.said() == ["Ren: Count.", "Oda: two", "Ren: Good."]


async def test_a_mended_line_is_added_at_the_end(here):
    log = [tavern("Oda", text, minute) for minute, text in enumerate("abcd")]
    await here.bring([log[0], "{oops", log[2]])
    await here.bring(log)
    assert await here.said() == ["Oda: a", "Oda: c", "Oda: b", "Oda: d"]


async def test_an_unrelated_room_of_the_same_name_is_left_alone(here):
    await here.bring([line("Oda", "First chat.")])
    for _ in range(2):
        assert (await here.bring([line("Oda", "Another chat.")])).rooms == ("chat-2",)
    assert await here.said() == ["Oda: First chat."]


async def test_an_import_waits_for_a_round(here):
    go_on = asyncio.Event()
    async with here.room(cast=CAST[:1], script=[["One ", go_on, "moment."]]) as room:
        events = room.stream("Hi.")
        await anext(events)
        importing = asyncio.create_task(here.bring([line("Mirel", "Imported.")], room="chat"))
        assert not (await asyncio.wait([importing], timeout=0.05))[0]
        go_on.set()
        await importing
        await events.aclose()
    assert await here.said() == ["User: Hi.", "Mirel: One moment.", "Mirel: Imported."]


async def test_a_cancelled_import_leaves_nothing(here):
    loop = asyncio.get_running_loop()

    def interrupt(share):
        loop.call_soon_threadsafe(importing.cancel)
        asyncio.run_coroutine_threadsafe(asyncio.sleep(0.01), loop).result()

    importing = asyncio.create_task(here.bring([line("Oda", "Hi.")] * 2000, progress=interrupt))
    with pytest.raises(asyncio.CancelledError):
        await importing
    assert await list_rooms(here.database) == []


@one_database
@given(st.lists(st.tuples(st.sampled_from(["Ren", "Oda"]), st.sampled_from("ab"), st.booleans()), min_size=1))
async def test_importing_a_log_as_it_grows_equals_importing_it_once(here, lines):
    log = [tavern(name, text) if dated else {"name": name, "mes": text} for name, text, dated in lines]
    log, name = [each | {"is_user": False} for each in log], here.new_name()
    for end in (1, len(log) // 2 + 1, len(log), len(log)):
        await here.bring(log[:end], room=name)
    assert await here.said(name) == [f"{author}: {text}" for author, text, _ in lines]


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just("\ud83d\0"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["message", "type", "zadan"]), inner)
    ),
    max_leaves=4,
)
FIELDS = (
    "author author_id text audience whisper status tools pictures name mes extra swipes swipe_id swipe_info"
)


@one_database
@given(st.lists(st.dictionaries(st.sampled_from([*FIELDS.split(), "send_date"]), ANYTHING), max_size=5))
@pytest.mark.parametrize("good", [line("Oda", "Hi."), tavern("Oda", "Hi.")])
async def test_every_odd_line_is_either_imported_or_reported(here, good, changes):
    report = await here.bring([good, *(good | change for change in changes)], room=here.new_name())
    assert report.imported + len(report.skipped) == len(changes) + 1
    assert len(await here.messages(*report.rooms)) == report.imported
