import asyncio

import pytest

from zadan import ModelError, Notice, RoundFinished, remove_room
from zadan.features import practice
from zadan.values.events import LineCorrected

WRONG = "昨日、映画を見ます"


@pytest.fixture
def events(room):
    heard = []
    with room.events.listening(heard.append):
        yield heard


async def until_the_coach_asks(model):
    while not model.asked("coach"):
        await asyncio.sleep(0.001)


async def test_a_mistake_is_corrected_beside_the_talk_and_kept(room, open_room, events):
    await room.say(WRONG)
    await room.say("猫が好きです。")
    await room.close()

    [correction] = await practice.corrections(open_room())
    assert (correction.original, correction.corrected) == (WRONG, "昨日、映画を見ました")
    assert (correction.message_id, correction.reason) == (1, "Yesterday needs the past tense.")
    kinds = [type(event) for event in events]
    assert kinds.count(LineCorrected) == 1
    assert kinds.index(RoundFinished) < kinds.index(LineCorrected)


async def test_the_coach_and_the_characters_see_nothing_of_each_other(room, model):
    await room.say(WRONG)
    assert await practice.corrections(room)

    [check] = model.asked("coach")
    prompt = str(await room.prompt("蓮", "どう？"))
    assert check.background
    assert check.schema
    assert model.reply not in str(check.prompt)
    assert WRONG in prompt
    assert "見ました" not in prompt
    assert "Yesterday" not in prompt


async def test_a_slow_coach_delays_no_reply(room, model):
    model.fixes[WRONG] = [asyncio.Event()]
    await room.say(WRONG)
    await until_the_coach_asks(model)

    assert await room.say("もしもし")
    assert await practice.corrections(room, wait=False) == []


async def test_lines_in_another_language_are_not_checked(room, model):
    for line in ("Sorry, what does 電車 mean?", "잘 모르겠어요", "👍", "Pizzaが好きです"):
        await room.say(line)
    await practice.corrections(room)

    assert [request.prompt.turns[-1].text for request in model.asked("coach")] == ["Pizzaが好きです"]


async def test_a_line_is_checked_once_and_again_when_edited(room, model):
    await room.say("猫が好きです。")
    await room.retry()
    await room.edit(1, WRONG)
    await room.retry()

    assert len(await practice.corrections(room)) == 1
    assert len(model.asked("coach")) == 2


async def test_a_line_forgotten_during_its_check_leaves_nothing(room, model, database, events):
    release = asyncio.Event()
    model.fixes[WRONG] = [
        release,
        '{"corrected": "昨日、映画を見ました", "kind": "tense", "reason": "Past."}',
    ]
    await room.say(WRONG)
    await until_the_coach_asks(model)
    await room.forget(1)
    release.set()

    assert await practice.corrections(room) == await practice.cards(database) == []
    assert not any(isinstance(event, LineCorrected) for event in events)


@pytest.mark.parametrize("erase", ["forget", "remove"])
@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
async def test_what_came_from_a_message_is_erased_with_it(room, model, database, tmp_path, erase):
    model.help = "Yesterday, a zoetrope."
    await room.say(WRONG)
    await practice.corrections(room)
    await practice.translate(room, 1)
    await practice.save_word(room, "映画", "film")

    def on_disk():
        data = b"".join(file.read_bytes() for file in tmp_path.glob("chat.db*"))
        return [text for text in ("映画を見", "zoetrope", "past tense") if text.encode() in data]

    assert len(on_disk()) == 3
    await (room.forget(1) if erase == "forget" else remove_room(database, "class"))

    assert on_disk() == []
    assert [(card.front, card.note) for card in await practice.cards(database)] == [("映画", "")]


async def test_a_failing_coach_is_reported_once_and_the_talk_goes_on(room, model, events):
    model.fixes[WRONG] = [ModelError("The server is down.")]

    assert await room.say(WRONG)
    assert await room.say(WRONG)

    assert await practice.corrections(room) == []
    assert [event.text for event in events if isinstance(event, Notice)] == [
        "The coach couldn't check your line. The server is down."
    ]


async def test_a_tiny_model_corrects_nothing_and_another_is_named(room, model, events):
    model.spec = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
    await room.say(WRONG)

    assert await practice.corrections(room) == model.asked("coach") == []
    assert any("--coach-model" in event.text for event in events if isinstance(event, Notice))


async def test_with_the_coach_off_lines_are_still_counted(open_room, model):
    room = open_room(practice="ja", coach_model="off")
    await room.say(WRONG)

    assert (await practice.review(room)).lines == 1
    assert model.asked("coach") == []
