"""A database that any version wrote opens whole. `write.py` made each of the files here."""

import io
import shutil
from pathlib import Path

import pytest
from PIL import Image

import zadan
from tests.support.chatter import texts
from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom
from zadan.features import people, practice

FILES = sorted(Path(__file__).parent.glob("*.db"))


@pytest.fixture(params=FILES, ids=lambda file: file.stem)
async def database(request, tmp_path):
    async with zadan.open_database(shutil.copy(request.param, tmp_path)) as database:
        yield database


@pytest.fixture
def model():
    return ScriptedModel(["Welcome back."])


@pytest.fixture
async def quay(database, model):
    async with AsyncRoom("quay", db=database, model=model, create=False) as room:
        yield room


def test_the_first_version_is_kept():
    assert "0.1.0" in [file.stem for file in FILES]


async def test_rooms_are_listed_and_searched(database):
    assert [room.name for room in await zadan.list_rooms(database)] == ["party", "수업", "quay"]
    for word in ("きなこ", "saffron"):
        [(room, message)] = await zadan.search(database, word)
        assert room == "quay" and word in message.text


async def test_the_chat_is_whole(quay):
    messages = await quay.messages()

    assert [(each.author, each.text, each.whisper) for each in messages] == [
        ("User", "Tobin, my dog is called きなこ.", False),
        ("Tobin", "Hello.", False),
        ("User", "Tobin, look!", False),
        ("Tobin", "Second try.", False),
        ("User", "The crates hold saffron.", True),
        ("Mirel", "It is safe with me.", True),
        ("User", "Mirel, how many crates?", False),
        ("Mirel", "Plenty.", False),
    ]
    assert texts(await zadan.alternatives(quay, messages[3].id)) == ["First try.", "Second try."]
    assert [(use.name, "2468" in use.result) for use in messages[-1].tools] == [("calculator", True)]
    assert Image.open(io.BytesIO(messages[2].pictures[0].data)).size == (40, 30)
    assert await zadan.notes(quay) == ["Tea is at four."]
    assert (await zadan.summaries(quay))["Tobin"] == "They met on the quay."


async def test_the_chat_goes_on_and_keeps_its_secrets(quay, model):
    assert texts(await quay.say("トビン、ただいま！")) == texts(await quay.say("Mirel?")) == ["Welcome back."]

    tobins, mirels = model.prompts
    assert all(text in tobins for text in ("They met on the quay.", "Tea is at four.", "calm harbour pilot"))
    assert [(secret in tobins, secret in mirels) for secret in ("saffron", "fears fog")] == [
        (False, True)
    ] * 2
    assert model.requests[0].sampling.temperature == 0.3
    assert len(await quay.messages()) == 12


async def test_practice_goes_on(database, model):
    [card] = await practice.cards(database)
    assert (card.front, card.back, card.note) == ("기차", "train", "기차가 와요.")
    assert (await practice.grade(database, card.id, "good")).due > card.due
    async with AsyncRoom("수업", db=database, model=model, create=False) as room:
        assert "Korean, at CEFR level A2" in (await room.prompt("서윤")).system


async def test_a_guest_keeps_their_account_and_their_seat(database, model):
    assert [(each.name, each.standing) for each in await people.everyone(database)] == [("Aiko", "active")]
    async with AsyncRoom("party", db=database, model=model, create=False) as room:
        assert [guest.name for guest in (await zadan.setup_of(room)).cast.guests] == ["Aiko"]
        assert texts(await room.say("John, again?")) == ["Welcome back."]
