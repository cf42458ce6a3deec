import base64
import io
import json
import zipfile
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image, PngImagePlugin

from zadan.formats.cards import export_card
from zadan.formats.casts import cast_from_bytes, load_cast
from zadan.values.cast import Character, Person
from zadan.values.errors import InvalidInput
from zadan.values.lore import Lorebook, LoreEntry

FORMATS = ("json", "png", "charx")
DATA = {
    "name": "서윤",
    "nickname": "Yuni",
    "description": "{{Char}} draws.\r\n<START>\r\n<USER>: Hi\r\n<BOT>: Yo",
    "personality": "Blunt",
    "scenario": "{{user}} visits.",
    "first_mes": "왔어, {{user}}?",
    "alternate_greetings": ["Again?"],
    "group_only_greetings": ["All of you?"],
    "mes_example": "<START>\n{{char}}: Busy.",
    "system_prompt": "{{original}} Be brief.",
    "post_history_instructions": "No lists.",
    "creator_notes": "NOT FOR PROMPTS",
    "character_book": {"entries": [{"keys": ["호떡"], "content": "{{char}}'s cat.", "odd": 1}]},
    "extensions": {"depth_prompt": {"prompt": "Yawn.", "depth": 4}, "odd/one": {"a": [1, None]}},
}


def card(version=3, **fields):
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": DATA | fields}


def read(data, name="card", **options):
    return cast_from_bytes(name, data if isinstance(data, bytes) else json.dumps(data).encode(), **options)


def png(size=(600, 900), mode="RGB", **cards):
    info, buffer = PngImagePlugin.PngInfo(), io.BytesIO()
    info.add_text("Title", "not a card")
    for keyword, data in cards.items():
        info.add_text(keyword, base64.b64encode(json.dumps(data).encode()).decode())
    Image.new(mode, size, "red").save(buffer, "PNG", pnginfo=info)
    return buffer.getvalue()


def archive(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as file:
        for name, data in members.items():
            file.writestr(name, data)
    return buffer.getvalue()


def written_data(file, format):
    """Read an export with other code than zadan's."""
    if format == "png":
        texts = Image.open(io.BytesIO(file)).text
        file = base64.b64decode(texts.get("ccv3") or texts["chara"])
    elif format == "charx":
        file = zipfile.ZipFile(io.BytesIO(file)).read("card.json")
    written = json.loads(file)
    return written.get("data", written)


def expanded(text, user=None):
    return read({"name": "Oda", "description": text}, user=user).characters[0].persona


def test_each_field_goes_where_it_belongs():
    notes = []
    cast = read(card(), user=Person("Mako"), report=notes.append)
    (character,) = cast.characters

    examples = "Examples of how 서윤 talks:\nMako: Hi\nYuni: Yo\n\nYuni: Busy."
    assert character.persona == f"Yuni draws.\n서윤's personality: Blunt\n{examples}"
    assert character.instructions == "Be brief.\n\nYawn.\n\nNo lists."
    assert (character.names, character.greetings) == (("서윤", "Yuni"), ("왔어, Mako?", "Again?"))
    assert (cast.scene, cast.lore, character.lore.entries[0].content) == ("Mako visits.", None, "Yuni's cat.")
    assert "does not act on creator_notes, extensions.odd/one" in notes[0]


def test_older_cards_load():
    old = {"char_name": "Oda", "char_persona": "Calm.", "char_greeting": "Hi.", "world_scenario": "Fog."}
    flat = {
        "name": "Oda",
        "description": "Calm.",
        "first_mes": "Hi.",
        "scenario": "Fog.",
        "personality": None,
    }
    for cast in map(read, (old, flat)):
        (oda,) = cast.characters
        assert (oda.name, oda.persona, oda.greetings, cast.scene) == ("Oda", "Calm.", ("Hi.",), "Fog.")


def test_the_newer_chunk_wins_and_the_picture_becomes_a_small_avatar():
    (character,) = read(png(Chara=card(2, name="Old"), CCV3=card())).characters
    avatar = Image.open(io.BytesIO(base64.b64decode(character.avatar.partition(",")[2])))
    assert (character.name, avatar.size) == ("서윤", (256, 384))


def test_macros_use_the_name_that_a_later_source_gives_the_person(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(card(description="{{group}} / {{notChar}} / {{persona}}")))
    (tmp_path / "b.toml").write_text('[user]\nname = "Mako"\nabout = "{{char}}"\n[[character]]\nname = "Oda"')

    character = load_cast([tmp_path / "a.json", tmp_path / "b.toml"]).characters[0]

    assert character.persona.startswith("서윤, Oda / Mako, Oda / {{char}}\n")
    assert character.greetings == ("왔어, Mako?", "Again?", "All of you?")


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("a{{// note}}{{comment: x}}{{hidden_key:y}}{{noop}}b", {"ab"}),
        ("a\n\n{{trim}}\nb{{newline}}c", {"ab\nc"}),
        ("{{reverse:{{char}}!}}", {"!adO"}),
        (r"{{random:a\,b,{{ user }}}}", {"a,b", "User"}),
        ("{{pick::1:30::{{random::x::y}}}}", {"1:30", "x", "y"}),
        ("{{roll:d2}} {{roll::2d1+3}}", {"1 5", "2 5"}),
        ("{{getvar::x}} {{roll:d0}} {{}} {{ open", {"{{getvar::x}} {{roll:d0}} {{}} {{ open"}),
    ],
)
def test_macros(text, outcomes):
    assert expanded(text) in outcomes


@given(st.lists(st.sampled_from(["{{", "}}", "random", "roll", "reverse", ":", ",", "9", " ", "\\", "user"])))
def test_any_macro_text_expands_the_same_on_every_load(pieces):
    text = "x" + "".join(pieces) + "{{random:1,2,3,4,5,6}}"
    assert expanded(text) == expanded(text)


def test_a_linked_lorebook_goes_to_its_card_and_any_other_to_the_cast(tmp_path):
    files = {
        "card.json": card(extensions={"world": "Harbour"}),
        "harbour.json": {"entries": {"0": {"key": ["fog"], "content": "{{char}} hates fog."}}},
        "sea.json": {"spec": "lorebook_v3", "data": {"entries": [{"keys": ["tide"], "content": "Twice."}]}},
    }
    for name, data in files.items():
        (tmp_path / name).write_text(json.dumps(data))

    cast = load_cast(["friends", *(tmp_path / name for name in files)])

    assert [each.lore for each in cast.characters[:2]] == [None, None]
    assert cast.characters[2].lore.entries == (LoreEntry("Yuni hates fog.", ("fog",)),)
    assert cast.lore.entries == (LoreEntry("Twice.", ("tide",)),)


def test_a_dropped_card_joins_a_cast_once():
    cast = read(card(), joining=load_cast(["friends"], user=Person("Mako")))
    assert ([each.name for each in cast.characters], cast.user.name) == (["John", "Emily", "서윤"], "Mako")
    with pytest.raises(InvalidInput, match="card for '서윤', and someone else here has that name"):
        read(card(), joining=cast)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("version", [2, 3])
def test_every_field_survives_storage_and_export(version, format):
    (character,) = read(png(chara=card(version))).characters
    stored = msgspec.json.decode(msgspec.json.encode(character), type=Character)

    file = export_card(stored, format)

    assert written_data(file, format).items() >= DATA.items()
    assert format == "json" or read(file).characters[0].avatar


def test_an_edit_is_exported_and_the_rest_is_kept():
    character = replace(read(card()).characters[0], instructions="Sing.")
    file = export_card(character, "json")
    assert read(file).characters[0].instructions == "Sing."
    data = written_data(file, "json")
    assert (data["description"], data["extensions"]) == (DATA["description"], {"odd/one": {"a": [1, None]}})


@pytest.mark.parametrize("format", FORMATS)
def test_any_character_becomes_a_card_without_its_secret(format):
    entry = LoreEntry("Thick.", ("fog",), ("sea",), "none", sticky=2, by_talk=False, hidden_keys="tide")
    details = {"aliases": ["イネス"], "age": 17, "color": "cyan", "avatar": "⚓", "greetings": ["Hi.", "Yo."]}
    ines = Character("Ines", "A pilot.", instructions="Hum.", lore=Lorebook((entry,), 99), **details)

    file = export_card(replace(ines, secret="saffron", model="lab:saffron"), format)

    assert replace(read(file).characters[0], card=None) == ines
    assert "saffron" not in str(written_data(file, format))


def test_a_huge_picture_is_never_decoded():
    notes = []
    (character,) = read(png((6000, 6000), "1", chara=card()), report=notes.append).characters
    assert character.avatar is None and "too large" in notes[0]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (png, "picture with no card"),
        (lambda: png(chara=card())[:200], "cut short"),
        (lambda: archive({"card.json": b" " * 40_000_000}), "expands to more than 32 MB"),
        (lambda: archive({"card.json": "{}"}, zipfile.ZIP_BZIP2), "unusually packed"),
        (lambda: archive({"card.json": json.dumps(card()), "..\\up.png": ""}), "path outside itself"),
        (lambda: archive({"/top.png": ""}), "path outside itself"),
        (lambda: archive({"notes.txt": ""}), "no card.json"),
        (lambda: archive({"card.json": json.dumps(card())})[:99], "damaged"),
        (lambda: card(name=" "), "name: '' can't be a name"),
        (lambda: card(description=["a"]), "description can't be"),
        (lambda: card(name="x" * 100, nickname="", alternate_greetings=["<bot>" * 99_999] * 4), "too far"),
        (lambda: card(description="x" * 1_000_001), "the limit is 1,000,000"),
        (lambda: card(character_book={"entries": [{}] * 50_001}), "the limit is 50,000"),
        (lambda: {"entries": []}, "is a lorebook, with no characters"),
        (lambda: {"Logging": {}}, "is not a character card"),
    ],
)
def test_a_bad_file_gets_a_clear_refusal(build, message):
    with pytest.raises(InvalidInput, match=message):
        read(build())


KEYS = st.sampled_from([*DATA, "assets", "entries", "keys", "content", "zadan", "type", "uri", "age", "data"])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "icon", "data:;base64,é", "/(/", "@@"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, JUNK, max_size=2))
def test_a_card_with_odd_fields_is_refused_or_can_be_exported(fields):
    try:
        (character,) = read(card(**fields)).characters
    except InvalidInput:
        return
    assert read(export_card(replace(character, name="Oda"), "charx")).characters[0].name == "Oda"


@given(st.sampled_from(["png", "charx"]), st.floats(0, 1), st.binary(min_size=1, max_size=4))
def test_a_damaged_container_loads_or_gets_a_clear_error(format, where, noise):
    file = png((8, 8), chara=card()) if format == "png" else archive({"card.json": '{"spec":1,"name":"A"}'})
    at = int(where * len(file))
    with suppress(InvalidInput):
        assert read(file[:at] + noise + file[at + len(noise) :]).characters


def test_every_sample_card_loads_and_exports_whole(shared):
    files = [file for file in (shared / "samples/cards").iterdir() if "worldinfo" not in file.name]
    assert files
    for file in files:
        (character,) = load_cast([file]).characters
        assert character.persona and "{{" not in character.persona
        format = file.suffix[1:]
        assert written_data(export_card(character, format), format) == written_data(file.read_bytes(), format)


def test_half_an_emoji_does_not_spoil_a_card():
    card = json.dumps({"name": "Ines", "description": "🎸 C:\\ud83d cut\ud83d"})
    assert cast_from_bytes("ines.json", card.encode()).characters[0].persona == "🎸 C:\\ud83d cut"
