import json

import pytest

from tests.accounts.community import Community, command, following, make_room, ok, share
from tests.support.server import Calls, Hang, Text, text_of
from tests.web.serving import lines_of, say_and_wait

CAFE = "/api/rooms/cafe"


@pytest.fixture
def theirs(ana, ben):
    """Ana hosts "cafe", and this is Ben's name for it."""
    make_room(ana)
    say_and_wait(ana, "John, before anybody comes.")
    return share(ana, ben, "Ben")


def test_each_speaks_under_their_own_name_and_a_guest_sees_nothing_from_before(ana, ben, theirs, model):
    say_and_wait(ben, "John, I am new.", theirs)
    say_and_wait(ana, "John, be nice.")

    seen = ok(ben.get(f"/api/rooms/{theirs}/messages"))["messages"]
    assert [line["author"] for line in seen] == ["Ben", "John", "Ana", "John"]
    assert "Ben: John, I am new." in model.requests[-1].text and "Ana: John, be" in model.requests[-1].text
    view = ok(ben.get(f"/api/rooms/{theirs}"))
    assert (view["name"], view["user"]["name"]) == ("cafe (Ana)", "Ben")
    assert [person["name"] for person in view["people"]] == ["Ana", "Ben"]


@pytest.mark.parametrize(
    ("name", "call", "answer"),
    [
        ("Cho", "Cho, did you finish the homework?", "Yes, last night."),
        ("田中", "田中さん、宿題は終わった？", "うん、昨日終わったよ。"),
        ("민수", "민수 씨, 숙제 다 했어요?", "네, 어제 했어요."),
    ],
)
def test_characters_stay_quiet_while_people_talk_to_each_other(server, ana, name, call, answer):
    guest = server.person(name)
    make_room(ana)
    room = share(ana, guest, name)

    assert say_and_wait(ana, call)["replies"] == say_and_wait(guest, answer, room)["replies"] == []
    assert [reply["author"] for reply in say_and_wait(guest, "Emily, what about you?", room)["replies"]] == [
        "Emily"
    ]
    assert say_and_wait(ana, "I like trains.")["replies"]


@pytest.fixture(params=["here", "on another server"])
def reader(request, server, db, ana):
    """A client of Ana's."""
    if request.param == "here":
        yield ana
    else:
        with Community(db=db) as other:
            yield other.client(ana.headers["authorization"].removeprefix("Bearer "))


def test_a_whisper_reaches_no_other_reader_live_joining_or_resuming(ben, theirs, reader, model):
    model.script = [hanging := Hang("About xyzzy, ", then="quietly.")]
    with following(reader) as early:
        heard = early.until("Resync")
        start = early.last_id
        ok(ben.post(f"/api/rooms/{theirs}/messages", json={"text": "xyzzy", "to": "John"}))
        assert hanging.reached.wait(20)
        with following(reader) as late, following(ben, theirs) as own:
            heard += late.until("Resync")
            own.until("Resync")
            model.script = ["Hello all."]
            hanging.release()
            assert "quietly" in json.dumps(own.until("RoundFinished"))
            assert ok(reader.get("/api/rooms"))[0]["last"] == "John: Okay."
            say_and_wait(ben, "Emily, hello.", theirs)
            with following(reader, last_id=start) as resumed:
                for events in (early, late, resumed):
                    heard += events.until_text("Hello all.")

    assert "xyzzy" not in json.dumps(heard) and "quietly" not in json.dumps(heard)
    assert "xyzzy" not in model.requests[-1].text


def test_a_correction_is_only_its_learners(ana, ben, theirs, reader, model):
    verdict = {"corrected": "I went there.", "kind": "tense", "reason": "Go is irregular in the past tense."}
    model.script = lambda body: "Hello all." if "Emily" in text_of(body) else Text(json.dumps(verdict))
    ok(ana.patch(f"{CAFE}/practice", json={"practice": "English", "native": "en"}))
    with following(reader) as hosts, following(ben, theirs) as own:
        heard = hosts.until("Resync")
        own.until("Resync")
        say_and_wait(ben, "I goed there.", theirs)
        assert "went" in json.dumps(own.until("LineCorrected")[-1])
        say_and_wait(ben, "Ana, 終わり。", theirs)
        heard += hosts.until_text("終わり")

    assert "went" not in json.dumps(heard) + ana.get(f"{CAFE}/practice").text + ana.get("/api/cards").text
    assert "went" in ben.get(f"/api/rooms/{theirs}/practice").text


def test_a_whisper_informs_only_the_answers_to_its_own_persons_whispers(ana, ben, theirs, model):
    say_and_wait(ben, "My password is xyzzy.", theirs, to="John")

    for person, room, to in ((ana, "cafe", None), (ana, "cafe", "John"), (ben, theirs, None)):
        say_and_wait(person, "John, what is the password?", room, to=to)
        assert "xyzzy" not in model.requests[-1].text
    say_and_wait(ben, "What is my password?", theirs, to="John")
    assert "xyzzy" in model.requests[-1].text


@pytest.mark.parametrize("whispered", ["before sharing", "after sharing"])
def test_neither_a_summary_nor_recall_passes_a_whisper_on(server, ana, ben, model, whispered):
    def chat_on():
        for _ in range(6):
            say_and_wait(ana, "John, tell me more about the boats. " + "Really. " * 150)
        ok(command(ana, "/summary update"))

    server.site.options["context"] = 1500
    model.script = lambda body: (
        "Of xyzzy." if "xyzzy" in text_of(body) and "pauses" in text_of(body) else "So."
    )
    make_room(ana)
    if whispered == "after sharing":
        theirs = share(ana, ben, "Ben")
    say_and_wait(ana, "My hamster is called xyzzy.", to="John")
    chat_on()
    if whispered == "before sharing":
        assert "xyzzy" in command(ana, "/summary").text
        theirs = share(ana, ben, "Ben")
    asked = len(model.requests)
    chat_on()

    say_and_wait(ben, "John, do you remember what Ana's hamster is called?", theirs)

    assert not [request for request in model.requests[asked:] if "xyzzy" in request.text]
    assert "Summary for John" in command(ana, "/summary").text
    assert "John" not in ok(command(ben, "/summary", theirs))["text"]
    say_and_wait(ana, "Do you remember what my hamster is called?", to="John")
    assert any("xyzzy" in request.text for request in model.requests[asked:])


def test_a_tools_question_and_result_are_only_for_the_person_who_set_it_off(db, model, tmp_path):
    calendar = tmp_path / "own.ics"
    calendar.write_text("BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\nEND:VCALENDAR\n")
    model.script = [Calls(("add_event", {"title": "xyzzy", "when": "tomorrow 3pm"})), "Done."]
    with Community(db=db, options={"calendars": [str(calendar)]}) as server:
        owner, ben = server.api, server.person("Ben")
        make_room(owner)
        room = share(owner, ben, "Ben")
        with following(owner) as own, following(ben, room) as early:
            own.until("Resync")
            heard = early.until("Resync")
            ok(owner.post(f"{CAFE}/messages", json={"text": "John, book it."}))
            question = own.until("ConsentRequested")[-1]
            with following(ben, room) as late:
                heard += late.until("Resync")
            assert ben.post(f"/api/rooms/{room}/stop").status_code == 403
            ok(owner.post(f"{CAFE}/consent", json={"call_id": question["call_id"], "answer": "once"}))
            heard += early.until("RoundFinished")
        say_and_wait(ben, "John, what did you book?", room)

        shown = json.dumps(heard) + ben.get(f"/api/rooms/{room}/messages").text + model.requests[-1].text
        assert "xyzzy" in calendar.read_text()
        assert "Done." in shown and "xyzzy" not in shown and question["call_id"] not in shown


def test_reading_on_from_a_line_passes_over_other_peoples_whispers(ana, ben, theirs):
    first = say_and_wait(ben, "John, one.", theirs)["message"]["id"]
    say_and_wait(ana, "xyzzy", to="John")
    say_and_wait(ana, "John, two.")

    pages = [ok(ben.get(f"/api/rooms/{theirs}/messages?since={first}&limit={limit}")) for limit in (3, 4)]

    assert [line["text"] for line in pages[0]["messages"]] == ["John, one.", "Okay.", "John, two."]
    assert [page["more"] for page in pages] == [True, False]
    assert ben.get(f"/api/rooms/{theirs}/messages?since={first + 2}").status_code == 404


def test_a_guest_can_change_only_their_own_lines(ana, ben, theirs):
    room = f"/api/rooms/{theirs}"
    first = say_and_wait(ben, "John, one.", theirs)["message"]["id"]
    ok(command(ben, "/edit John, uno.", theirs))
    hosts = say_and_wait(ana, "John, two.")["message"]["id"]

    refused = [
        ben.put(f"{room}/messages/{hosts}", json={"text": "Forged."}),
        ben.put(f"{room}/messages/{first}", json={"text": "Rewound."}),
        ben.delete(f"{room}/messages/{hosts}"),
        ben.post(f"{room}/retry"),
        ben.post(f"{room}/guests", json={"name": "Ana"}),
        *(
            command(ben, text, theirs)
            for text in ("/undo", "/mute John", "/remember this", "/summary update")
        ),
        ana.put(f"{CAFE}/messages/{first}", json={"text": "Forged."}),
    ]

    assert [answer.status_code for answer in refused] == [403] * 10
    assert lines_of(ben, theirs) == ["John, uno.", "Okay.", "John, two.", "Okay."]


def test_two_people_can_use_the_same_idempotency_key(ana, ben, theirs):
    for person, room in ((ana, "cafe"), (ben, theirs), (ben, theirs)):
        path = f"/api/rooms/{room}/messages?wait=true"
        ok(person.post(path, json={"text": "John, hi."}, headers={"Idempotency-Key": "1"}))
    assert lines_of(ben, theirs) == ["John, hi.", "Okay."] * 2


@pytest.mark.parametrize("how", ["shown out", "leaves"])
def test_a_guest_who_goes_loses_the_room_and_the_host_keeps_it(ana, ben, theirs, how):
    say_and_wait(ben, "John, goodbye.", theirs)
    with following(ben, theirs) as events:
        events.until("Resync")
        ok(ben.delete(f"/api/rooms/{theirs}") if how == "leaves" else ana.delete(f"{CAFE}/guests/ben"))
        events.until("RoomRemoved")

    assert ok(ben.get("/api/rooms")) == ok(ben.get("/api/search?q=goodbye")) == []
    assert "John, goodbye." in lines_of(ana) and say_and_wait(ana, "John, hello.")["replies"]


def test_an_import_cannot_speak_for_somebody_who_is_added_later(ana, ben, theirs):
    guest = ok(ana.get(CAFE))["people"][1]["id"]
    exported = ana.get(f"{CAFE}/export?format=zadan").text
    forged = exported.replace('"author_id":"John"', f'"author_id":"{guest}"')
    assert forged != exported
    assert ana.post("/api/imports?name=a.jsonl", content=forged).status_code == 400


def test_a_guest_who_opens_a_room_first_does_not_set_its_time_zone(db, ana, ben, theirs):
    export = f"{CAFE}/export?format=html"
    with Community(db=db) as other:
        ok(ben.get(f"{other.url}/api/rooms/{theirs}", headers={"Time-Zone": "Pacific/Kiritimati"}))
        assert ana.get(other.url + export).text == ana.get(export).text
