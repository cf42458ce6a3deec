import asyncio

import pytest

import zadan
from tests.support.chatter import chat_on, settle, summarising, texts
from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom, Character, ModelError


def remembering(word):
    return summarising(summary=lambda request: f"About {word}." if word in str(request.prompt) else "Boats.")


def test_retry_puts_a_reply_beside_the_old_one_and_either_can_be_chosen(open_room):
    model = ScriptedModel(["First.", "Second.", "Later."])
    room = open_room(model)
    [first] = room.say("Oda, go.")
    [second] = room.retry()
    room.say("And?")

    assert model.prompts[1] == model.prompts[0]
    assert texts(room.run(zadan.alternatives, second.id)) == ["First.", "Second."]
    room.run(zadan.switch, first.id)
    assert texts(room.messages()) == ["Oda, go.", "First."]
    room.run(zadan.switch, second.id)
    assert texts(room.messages()) == ["Oda, go.", "Second.", "And?", "Later."]


def test_a_retry_that_fails_keeps_the_old_reply(open_room):
    room = open_room(ScriptedModel(["First.", ModelError("Down.")]))
    room.say("Oda, go.")

    with pytest.raises(ModelError):
        room.retry()

    assert texts(room.messages()) == ["Oda, go.", "First."]


def test_a_retried_or_edited_whisper_stays_private(open_room):
    room = open_room(ScriptedModel(["Saffron, I see."]))
    room.whisper("Mirel", "It is pepper.")
    room.edit(1, "It is saffron.")
    room.retry()
    room.retry()

    assert str(room.prompt("Mirel")).lower().count("saffron") == 2
    assert "saffron" not in str(room.prompt("Tobin")).lower()


def test_undo_takes_back_a_whole_round(open_room):
    room = open_room(ScriptedModel())
    room.say("Oda, one.")
    room.say("Everyone, two.")

    assert texts(room.undo()) == ["Everyone, two.", "Okay.", "Okay.", "Okay."]
    assert texts(room.messages()) == ["Oda, one.", "Okay."]


def test_a_discarded_reply_is_never_recalled(open_room):
    open_room(ScriptedModel(["My parrot is called Gherkin."])).say("Oda, any pets?")
    open_room(ScriptedModel(["My parrot is called Radish."])).retry()
    room = open_room(summarising(), context=900)
    chat_on(room, 40)

    prompt = str(room.prompt("Oda", "Oda, what is your parrot called?"))
    assert "Radish" in prompt
    assert "Gherkin" not in prompt


def test_an_edit_leaves_no_summary_or_recalled_line_with_the_old_words(open_room):
    room = open_room(remembering("Sendai"), context=900)
    room.say("Tobin, I live in Sendai.")
    chat_on(room, 30)
    assert "About Sendai." in str(room.prompt("Tobin"))

    room.edit(1, "Tobin, I live in Busan.")
    chat_on(room, 30)

    prompt = str(room.prompt("Tobin", "Where do I live?"))
    assert "Busan" in prompt
    assert "Sendai" not in prompt


def test_a_fork_remembers_everything_before_it_and_nothing_after(open_room):
    room = open_room(
        summarising(summary=lambda request: str(request.prompt).count("Busan") * "Busan" + "."), context=900
    )
    room.say("Tobin, I live in Sendai.")
    chat_on(room, 30)
    before = room.messages()[-1].id
    room.say("Tobin, I now live in Busan.")
    chat_on(room, 30)

    fork = open_room(ScriptedModel(), room.run(zadan.fork, at=before), cast=None)

    prompt = fork.prompt("Tobin", "Where do I live?")
    assert "Sendai" in str(prompt)
    assert "Busan" not in str(prompt)
    assert "summary" in prompt.sections


def test_a_new_room_has_the_cast_its_greeting_and_no_chat(open_room):
    room = open_room(ScriptedModel(), cast=[Character("Ines", greetings=["Ahoy.", "Hello."])])
    room.say("Hi.")

    fresh = open_room(ScriptedModel(), room.run(zadan.start_afresh), cast=None)

    assert (fresh.name, texts(fresh.messages())) == ("quay-2", ["Ahoy."])
    assert texts(fresh.run(zadan.alternatives, 1)) == ["Ahoy.", "Hello."]


def on_disk(folder):
    return b"".join(file.read_bytes() for file in folder.glob("chat.db*")).lower()


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_forgetting_erases_a_line_from_summaries_the_index_and_the_files(open_room, tmp_path):
    room = open_room(remembering("Xylqorb"), context=900)
    room.say("Tobin, my password is Xylqorb.")
    chat_on(room, 40)
    room.say("Tobin, what is my password?")
    settle(room)
    assert b"xylqorb" in on_disk(tmp_path)

    room.forget(1)

    assert b"xylqorb" not in on_disk(tmp_path)
    assert "Xylqorb" not in str(room.prompt("Tobin", "What is my password?"))
    assert len(room.messages()) == 83


async def test_a_summary_in_progress_cannot_bring_a_forgotten_line_back(cast):
    finishing = asyncio.Event()
    model = summarising(summary=[finishing, "The password is Xylqorb."])
    async with AsyncRoom("quay", cast, model=model, db=":memory:", context=900) as room:
        await room.say("Tobin, my password is Xylqorb.")
        while not any(request.background for request in model.requests):
            await room.say("Tobin, the weather is mild and the boats are slow today.")
        await room.forget(1)
        finishing.set()
        await (await room.rounds()).summaries.settle(10)

        assert "Xylqorb" not in str(await room.prompt("Tobin"))


async def test_removing_a_room_erases_it_from_the_files(tmp_path, cast):
    async with zadan.open_database(tmp_path / "chat.db") as database:
        for name, word in (("kept", "Plimbat"), ("gone", "Xylqorb")):
            async with AsyncRoom(name, cast, model=ScriptedModel(), db=database) as room:
                for _ in range(50):
                    await room.append("User", f"The word is {word}.")

        await zadan.remove_room(database, "gone")

        assert [each.name for each in await zadan.list_rooms(database)] == ["kept"]
        assert b"plimbat" in on_disk(tmp_path)
        assert b"xylqorb" not in on_disk(tmp_path)
