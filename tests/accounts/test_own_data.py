import json
from pathlib import Path

from tests.accounts.community import command, following, make_room, ok, share, unzipped
from tests.support.server import Calls
from tests.web.serving import lines_of, say_and_wait
from zadan.cli import run


def test_a_character_remembers_a_persons_other_rooms_and_nobody_elses(ana, ben, owner, model):
    for person, pet in ((ana, "Waffle"), (ben, "Noodle"), (owner, "Pepper")):
        for room in ("first", "second"):
            make_room(person, room)
            ok(command(person, "/memory share John", room))
        say_and_wait(person, f"John, my hamster is called {pet}.", "first")

    say_and_wait(ben, "John, do you remember what my hamster is called?", "second")

    asked = model.requests[-1].text
    assert "Noodle" in asked and "Waffle" not in asked and "Pepper" not in asked


def test_a_person_can_have_a_characters_name(server):
    john = server.person("John")
    assert make_room(john, cast="friends")["user"]["name"] == "John (human)"
    assert [reply["author"] for reply in say_and_wait(john, "John, hello.")["replies"]] == ["John"]


def test_an_export_has_all_that_is_theirs_and_can_be_imported(server, owner, ana, ben):
    make_room(ana, "../旅 log")
    make_room(ana)
    say_and_wait(ana, "John, my own room.")
    ok(ana.patch("/api/rooms/cafe/practice", json={"practice": "Korean"}))
    ok(command(ana, "/word 기차 = train"))
    for room in ("class", "club"):
        make_room(owner, room)
        say_and_wait(ana, f"John, in the {room}.", share(owner, ana, "Ana", room))
    ok(owner.delete("/api/rooms/club/guests/Ana"))

    files = unzipped(ana.get("/api/me/export").content)

    account = json.loads(files.pop("account.json"))
    assert (account["account"]["name"], account["cards"][0]["front"]) == ("Ana", "기차")
    assert [line["text"] for line in account["lines_in_rooms_left"]] == ["John, in the club."]
    assert {Path(name).parent.name for name in files} == {"rooms"}
    imported = [ok(ben.post("/api/imports?name=a.jsonl", content=text))["rooms"] for text in files.values()]
    said = [lines_of(ben, room) for [room] in imported if "/" not in room]
    assert len(imported) == 3 and sorted(said) == [
        ["John, in the class.", "Okay."],
        ["John, my own room.", "Okay."],
    ]


def test_erasing_leaves_nothing_of_a_person_and_all_of_everyone_else(owner, ana, ben, db, tmp_path, model):
    make_room(ana)
    ok(ana.patch("/api/rooms/cafe/practice", json={"practice": "Korean"}))
    say_and_wait(ana, "John, xyzzy alone.")
    ok(command(ana, "/word xyzzy = magic"))
    hosted = share(ana, ben, "Ben")
    make_room(owner, "class")
    room = share(owner, ana, "Ana", "class")
    say_and_wait(ana, "John, xyzzy aloud.", room)
    model.script = ["About xyzzy, quietly."]
    say_and_wait(ana, "xyzzy in a whisper.", room, to="John")
    model.script = ["Fine."]
    say_and_wait(owner, "John, carry on.", "class")

    with following(ben, hosted) as events:
        events.until("Resync")
        ok(ana.delete("/api/me"))
        events.until("RoomRemoved")

    assert ana.get("/api/me").status_code == 401
    assert lines_of(owner, "class") == ["Okay.", "John, carry on.", "Fine."]
    say_and_wait(owner, "John, what about the magic word?", "class")
    assert "xyzzy" not in model.requests[-1].text
    assert run(["db", "backup", str(tmp_path / "after.db"), "--db", db]) == 0
    for file in tmp_path.glob("*.db*"):
        assert b"xyzzy" not in file.read_bytes() and b"Ana" not in file.read_bytes(), file


def test_erasing_a_guest_erases_the_tool_calls_that_they_set_off(server, ana, ben, model):
    make_room(ana, cast={"characters": [{"name": "John", "tools": ["calculator"]}]})
    model.script = [
        step
        for pin in (424242, 777)
        for step in (Calls(("calculator", {"expression": f"{pin} + 1"})), "Done.")
    ]
    say_and_wait(ben, "John, add one to my PIN.", share(ana, ben, "Ben"))
    say_and_wait(ana, "John, and to mine.")
    assert "424243" in str(server.execute("SELECT * FROM messages"))

    ok(ben.delete("/api/me"))

    stored = str(server.execute("SELECT * FROM messages"))
    assert "42424" not in stored and "778" in stored
    assert lines_of(ana) == ["Done.", "John, and to mine.", "Done."]
