import asyncio
import json
import threading

import pytest

import zadan
from tests.support.chatter import authors, texts
from tests.support.scripted import ScriptedModel
from zadan import AsyncRoom, Cast, Character, Message, Notice, Room, ZadanError


def notices(events):
    return [event.text for event in events if isinstance(event, Notice)]


def test_the_one_asked_answers_and_keeps_the_follow_up(open_room):
    room = open_room(ScriptedModel())

    assert authors(room.say("Mirel, what should I get Tobin for his birthday?")) == ["Mirel"]
    assert authors(room.say("Why that?")) == ["Mirel"]


@pytest.mark.parametrize(
    "line", ["Everyone, should I take the job?", "みんなはどう思う？", "다들 어떻게 생각해?"]
)
def test_everyone_answers_before_anyone_speaks_twice(open_room, line):
    model = ScriptedModel(["Yes. Oda, do you agree?", "No. Mirel, why?", "Perhaps.", "Because."])

    replies = open_room(model).say(line)

    assert authors(replies) == ["Mirel", "Tobin", "Oda", "Mirel"]
    assert "Mirel: Yes. Oda, do you agree?" in model.prompts[2]
    assert "Tobin: No. Mirel, why?" in model.prompts[2]


def test_a_reply_holds_only_its_speakers_line(open_room):
    room = open_room(ScriptedModel([["Mirel: Tea?\nTo", "bin: Yes please.\nUser: And me."]]))

    shown = "".join(event.text for event in room.stream("Mirel, hello") if isinstance(event, zadan.TextDelta))

    assert shown == "Tea?"
    assert texts(room.messages()) == ["Mirel, hello", "Tea?"]


def test_hand_offs_end_at_the_limit_and_the_talk_can_go_on(open_room, cast):
    def ask_the_other(request):
        return "Thanks. Tobin, and you?" if request.prompt.prefill == "Mirel:" else "Thanks. Mirel, and you?"

    room = open_room(ScriptedModel(ask_the_other), cast=Cast(cast, handoffs=2))
    events = list(room.stream("Mirel, hello"))

    assert authors(events[-1].replies) == ["Mirel", "Tobin", "Mirel"]
    assert "/next lets Tobin go on" in notices(events)[0]
    assert authors(room.run(zadan.go_on))[0] == "Tobin"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(" tobin.", "Tobin"), ("Tobin and Oda", "Mirel"), ("Zed", "Mirel"), ("", "Mirel")],
)
def test_a_models_choice_of_speaker_falls_back_to_someone_present(open_room, cast, answer, expected):
    room = open_room(ScriptedModel([answer, "Fine."]), cast=Cast(cast, policy="model"))

    assert authors(room.say("The tide is turning.")) == [expected]


def test_a_line_never_meets_unexplained_silence(open_room):
    room = open_room(ScriptedModel())
    room.run(zadan.mute, "Mirel")
    room.run(zadan.mute, "tobin")

    events = list(room.stream("Mirel, are you there?"))
    assert authors(events[-1].replies) == ["Oda"]
    assert "Mirel is muted" in notices(events)[0]

    room.run(zadan.leave, "Oda")
    assert "Nobody can answer" in notices(room.stream("Hello?"))[0]


def test_events_are_numbered_and_come_in_order(open_room):
    events = list(open_room(ScriptedModel([["One ", "two."]])).stream("Oda, count."))

    kinds = [type(event).__name__ for event in events]
    assert kinds == [
        "MessageAdded",
        "MessageStarted",
        "TextDelta",
        "TextDelta",
        "MessageFinished",
        "RoundFinished",
    ]
    assert [event.number for event in events] == sorted({event.number for event in events})


def test_a_room_remembers_its_cast_and_its_chat(open_room):
    open_room(ScriptedModel(["Noted."])).say("Oda, the tide turns at six.")

    model = ScriptedModel()
    open_room(model, cast=None).say("Oda, and then?")

    assert model.prompts[0].count("the tide turns at six") == 1
    assert "A calm harbour pilot." in model.prompts[0]


def test_a_room_keeps_its_model_when_a_key_appears(tmp_path, monkeypatch):
    Room("cafe", db=tmp_path / "chat.db").close()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-new")
    monkeypatch.setenv("ZADAN_MODEL", "openai:gpt-6-luna")

    with Room("cafe", db=tmp_path / "chat.db") as room:
        assert room.run(zadan.setup_of).model == "local:default"


def test_a_renamed_character_keeps_what_it_witnessed(open_room):
    open_room(ScriptedModel(["Understood."])).whisper("Mirel", "The crates hold saffron.")

    room = open_room(ScriptedModel(), cast=[Character("Mira", aliases=["Mirel"]), Character("Newcomer")])

    assert "Mira: Understood." in str(room.prompt("Mira"))
    assert authors(room.messages()) == ["User", "Mira"]
    assert "saffron" not in str(room.prompt("Newcomer"))


def test_messages_convert_to_json_and_back(open_room):
    room = open_room(ScriptedModel(["はい 🍵"]))
    [reply] = room.say("Oda, 안녕?")

    assert {"id", "author", "text", "at", "status"} <= json.loads(reply.to_json()).keys()
    assert Message.from_json(reply.to_json()) == reply == room.messages()[-1]


@pytest.mark.parametrize(
    ("attempt", "named"),
    [
        (lambda room: room.whisper("Zed", "Psst."), "Choose from Mirel, Tobin, Oda"),
        (lambda room: room.prompt("Zed"), "'Zed'"),
        (lambda room: room.append("Oda", "Hm.", audience=["Zed"]), "'Zed'"),
        (lambda room: room.append("Oda", "Hm.", at="soon"), "'soon' is not a time"),
        (lambda room: room.edit(99, "Hm."), "no message 99"),
        (lambda room: room.forget("abc"), "no message 'abc'"),
        (lambda room: room.forget(10**30), "no message"),
        (lambda room: room.say("  \n"), "empty"),
    ],
)
def test_a_bad_argument_is_explained_and_changes_nothing(open_room, attempt, named):
    room = open_room(ScriptedModel())
    room.say("Oda, hello.")
    before = room.messages()

    with pytest.raises(ZadanError, match=named):
        attempt(room)

    assert room.messages() == before


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"memory": "forever"}, "not a memory mode"),
        ({"timezone": "Mars/Olympus"}, "not a time zone"),
        ({"context": 0}, "context is 0"),
        ({"temperature": 7}, "temperature is 7"),
        ({"tools": ["telepathy"]}, "no tool called"),
        ({"cast": [Character("Oda"), Character("ＯＤＡ")]}, "Two members"),
    ],
)
def test_a_bad_option_is_explained_and_not_remembered(open_room, options, named):
    open_room(ScriptedModel())

    with pytest.raises(ZadanError, match=named):
        open_room(ScriptedModel(), **options)

    assert authors(open_room(ScriptedModel(), cast=None).say("Mirel, hello.")) == ["Mirel"]


async def test_the_blocking_room_works_beside_a_running_loop_and_in_a_thread(cast):
    def chat():
        heard.append(texts(Room("quay", cast, model=ScriptedModel(), db=":memory:").say("Oda, hello.")))

    heard = []
    chat()
    worker = threading.Thread(target=chat)
    worker.start()
    worker.join()

    assert heard == [["Okay."], ["Okay."]]


async def test_rooms_made_from_the_same_characters_share_nothing_and_wait_for_nobody(tmp_path, cast):
    slow = asyncio.Event()
    model = ScriptedModel(lambda request: [slow, "Late."] if "marker0x" in str(request.prompt) else "Soon.")
    rooms = [AsyncRoom(f"guest {number}", cast, model=model, db=tmp_path / "all.db") for number in range(20)]

    rounds = [asyncio.create_task(room.say(f"Oda, marker{number}x")) for number, room in enumerate(rooms)]
    await asyncio.gather(*rounds[1:])
    slow.set()
    await rounds[0]
    await asyncio.gather(*(room.close() for room in rooms))

    assert [prompt.count("marker") for prompt in model.prompts] == [1] * 20


def test_a_time_zone_may_be_typed_in_any_case(open_room):
    assert "Asia/Tokyo" in str(open_room(ScriptedModel(), timezone="asia/TOKYO").prompt("Oda", "Hello."))


def test_a_name_must_be_text():
    with pytest.raises(ZadanError, match="Give a string"):
        Character(None)


def test_a_field_of_the_wrong_type_is_named(open_room):
    with pytest.raises(ZadanError, match=r"characters\[0\]\.age"):
        open_room(ScriptedModel(), cast=[Character("Oda", age="old")])
