import subprocess
import sys

import pytest

from zadan import InvalidInput, list_rooms, open_database, setup_of
from zadan.features import practice
from zadan.features.importing import import_file
from zadan.features.transfer import export
from zadan.values.settings import Settings


@pytest.mark.parametrize(
    ("language", "level", "expected", "speaker"),
    [
        ("Japanese", "jlpt n5", ("ja", "A1"), "ひなた"),
        ("한국어", "TOPIK 4급", ("ko", "B2"), None),
        ("EN-us", "ｃ１", ("en", "C1"), "John"),
        ("español", None, ("es", "A2"), "John"),
    ],
)
async def test_names_of_languages_and_levels_are_understood(open_room, language, level, expected, speaker):
    await open_room(practice=language, level=level).state()

    setup = await setup_of(open_room())

    assert (setup.practice.language, setup.practice.level) == expected
    assert setup.cast.characters[0].name == speaker if speaker else setup.cast.language == "ko"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"practice": "Elvish"}, "'Elvish' is not a language"),
        ({"practice": "ja", "level": "N6"}, "'N6' is not a level"),
        ({"practice": "ja", "native": "?"}, "is not a language"),
        ({"practice": "ja", "scene": "moon"}, "Choose from restaurant"),
        ({"level": "A1"}, "--practice"),
    ],
)
async def test_a_bad_choice_is_explained_and_makes_no_room(open_room, tmp_path, options, message):
    with pytest.raises(InvalidInput, match=message):
        await open_room(**options).state()

    async with open_database(tmp_path / "chat.db") as database:
        assert await list_rooms(database) == []


async def test_the_own_language_comes_from_the_option_the_settings_or_the_locale(open_room, monkeypatch):
    monkeypatch.setenv("LC_ALL", "ko_KR.UTF-8")
    settings = Settings(native="Japanese")
    rooms = [
        open_room("a", practice="en", native="fr", settings=settings),
        open_room("b", practice="en", settings=settings),
        open_room("c", practice="en"),
    ]

    assert [(await practice.practice_of(room)).native for room in rooms] == ["fr", "ja", "ko"]


async def test_every_character_is_told_the_level_and_a_change_applies_at_once(open_room, model):
    room = open_room(practice="ko", level="beginner")
    await room.say("Sorry, can we speak English?")
    await open_room(level="advanced").state()
    await room.say("안녕하세요")

    before, *_, after = (request.prompt for request in model.asked("rules"))
    assert "Korean, at CEFR level A1" in before.system
    assert "아주 짧고 쉬운" in before.tail
    assert "A1" not in str(after)
    for character in (await setup_of(room)).cast.characters:
        assert "Korean, at CEFR level C1" in (await room.prompt(character.name)).system


async def test_a_cast_file_sets_the_practice_until_the_person_changes_it(open_room, tmp_path):
    file = tmp_path / "cast.toml"
    file.write_text('practice = "French"\nlevel = "B1"\n[[character]]\nname = "Odile"\n')
    assert (await practice.practice_of(open_room(cast=file))).level == "B1"

    await practice.practise(open_room(), level="C1")
    assert (await practice.practice_of(open_room(cast=file))).level == "C1"

    file.write_text(file.read_text().replace("B1", "B2"))
    assert (await practice.practice_of(open_room(cast=file))).level == "B2"
    assert "CEFR" not in str(await open_room(cast=file, practice="off").prompt("Odile"))


async def test_an_empty_room_opens_with_one_question(room, model):
    [opening] = await practice.open_talk(room)

    assert opening.author in ("ひなた", "蓮")
    assert "one easy question" in model.prompts[0]
    assert await practice.open_talk(room) == []


async def test_each_scene_is_written_in_all_three_languages(room):
    titles = []
    for language in ("en", "ja", "ko"):
        await practice.practise(room, practice=language)
        scenes = await practice.scenes(room)
        assert all(len(scene.goals) >= 3 for scene in scenes)
        titles += [scene.title for scene in scenes]

    assert len(set(titles)) == len(titles) >= 9


async def test_a_scene_is_told_to_the_characters_until_it_ends(room, model):
    await practice.start_scene(room, "Hotel")
    assert "朝食の時間を聞く" in model.requests[0].prompt.system

    assert await practice.start_scene(room, "off") == []
    assert "朝食" not in str(await room.prompt("蓮"))


def test_a_plain_room_imports_nothing_for_practice():
    program = (
        "import sys; from tests.support.scripted import ScriptedModel; from zadan import Room\n"
        "with Room('r', model=ScriptedModel(), db=':memory:') as room: assert room.say('Hello')\n"
        "print([name for name in sys.modules if 'practice' in name or 'fsrs' in name])"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize(("level", "kept"), [("B1", "B1"), ("Z9", None)])
async def test_an_imported_room_keeps_only_a_practice_that_zadan_knows(open_room, tmp_path, level, kept):
    room = open_room(practice="ko", level="B1")
    await room.append("User", "안녕")
    file = tmp_path / "room.json"
    file.write_text((await export(room, "zadan")).replace('"B1"', f'"{level}"'), encoding="utf-8")

    async with open_database(tmp_path / "other.db") as database:
        await import_file(database, file)
    found = (await setup_of(open_room(db=tmp_path / "other.db", create=False))).practice

    assert (found and found.level) == kept
