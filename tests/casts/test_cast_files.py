import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.formats.casts import BUILT_IN, DEFAULT_CAST, assistant, cast_from_bytes, load_cast, starter
from zadan.values.cast import Person
from zadan.values.errors import InvalidInput

INES = '[[character]]\nname = "Ines"\n'


def read(text, **options):
    return cast_from_bytes("quay.toml", text.encode(), **options)


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_characters_are_adults_who_answer_to_three_scripts(name):
    for character in load_cast([name]).characters:
        names = " ".join(character.names)
        assert all(re.search(script, names) for script in ("[A-Z]", "[ァ-ン]", "[가-힣]"))
        assert name == "assistant" or character.age >= 18
        assert character.color and character.avatar and not character.tools


def test_full_width_letters_and_any_line_end_are_understood():
    cast = read(
        'policy = "ａｌｌ"\r[[character]]\rname = "Ines"\r\ncolor = "Ｇｒｅｅｎ"\nmemory = "Window：８"'
    )
    assert (cast.policy, cast.characters[0].color, cast.characters[0].memory) == ("all", "green", "window:8")


def test_several_sources_make_one_group():
    cast = load_cast([DEFAULT_CAST, "Advisers"])
    assert [each.name for each in cast.characters] == ["John", "Emily", "Priya", "Walter", "Amara"]
    assert (cast.policy, cast.title) == ("all", "John and Emily")


def test_a_system_prompt_is_all_that_the_assistant_is_told():
    (character,) = assistant("Answer in verse.").characters
    assert (character.instructions, character.persona) == ("Answer in verse.", "")


def test_the_starter_loads_with_every_option_switched_on():
    assert read(starter()).characters[0].temperature is None
    cast = read(re.sub(r"(?m)^# (?=\w+ = )", "", starter()))
    ines = cast.characters[0]
    assert (cast.level, cast.user, cast.handoffs) == (
        "A2",
        Person("Mako", "Japanese, learning English.", 30),
        3,
    )
    assert (ines.temperature, ines.tools, ines.model) == (0.8, ("calculator",), "ollama:qwen3")
    assert ines.greetings == ("Come in and shut the door.",)


def test_a_file_reads_the_same_however_it_was_saved_or_typed():
    clean = (
        'policy = "round-robin"\n' + INES + 'aliases = ["イネス"]\ntop_p = 0\ncolor = "bright_red"\nage = 48'
    )
    typed = (
        '\ufeffPolicy = "Round Robin"\r\n\r\n[Character]\r\nNAME = " Ines "\r\n'
        'Aliases = "イネス"\r\nTop-P = 0.0\r\ncolor = "Bright Red"\r\nage = "48"\r\n'
    )
    assert read(typed) == read(clean)
    assert read(clean).characters[0].top_p == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (INES + 'persona = "open', "line 3: this is not valid TOML"),
        (INES + 'persona = """open\n\nand never closed\n', "line 3: this is not valid TOML"),
        (INES + 'persnoa = "x"', "line 3: 'persnoa' is not a key here. Did you mean 'persona'?"),
        ('\n[[characters]]\nname = "A"', "line 2: 'characters' is not a key here. Did you mean 'character'?"),
        (INES + 'persona = """\nage = 1\n[[character]]\n"""\nage = "old"', "line 7: age can't be 'old'"),
        (INES + 'Name = "Oda"', "line 3: name is given twice"),
        (INES + '\n[[character]]\npersona = "x"', "line 4: name is missing"),
        (
            INES + '[[character]]\n\nname = "ＩＮＥＳ"',
            "line 5: two members of the cast are called 'ＩＮＥＳ'",
        ),
        (INES + '[[character]]\nname = "B"\naliases = ["ines"]', "line 5: two members"),
        (INES + '[[character]]\nname = "B"\nid = "Ines"', "line 3: two members of the cast have the id"),
        (
            INES + "persona = “Frank.”",
            "line 3: this is not valid TOML (Invalid value). It has '“' (left double",
        ),
        (
            INES + "age =\u300030",
            "line 3: this is not valid TOML (Invalid value). It has '\\u3000' (ideographic",
        ),
        (INES + "temperature = 9", "line 3: temperature is 9.0"),
        (INES + 'color = "gren"', "line 3: 'gren' is not a colour. Did you mean 'green'?"),
        (INES + 'memory = "window:0"', "line 3: 'window:0' is not a memory mode"),
        ('policy = "natral"\n' + INES, "line 1: policy can't be 'natral'. Did you mean 'natural'?"),
        (INES + 'scene = "late"', "line 3: 'scene' belongs at the top of the file"),
        ("a = " + "[" * 10_000, "line 1: this is nested more than"),
        ("\n" + "a." * 100_000 + "a = 1", "line 2: this is nested more than"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_file_names_the_line(text, message):
    with pytest.raises(InvalidInput) as error:
        read(text)
    assert f"quay.toml, {message}" in str(error.value)


@pytest.mark.parametrize(
    "line",
    [
        'tools = ["run.py:main"]',
        'tools = ["../skills/Joke"]',
        'model = "http://example.com/v1"',
        'model = "openai:gpt@example.com"',
        'model = "local:../outside.gguf"',
        'model = "local:link.gguf"',
        'model = "Lo-cal:outside.gguf"',
        'model = "local:~/outside.gguf"',
        'model = "local:OUTSIDE"',
        'avatar = "https://example.com/a.png"',
        'voice = "../voice.onnx"',
        'color = "red; background: url(x)"',
        '[mcpServers.x]\ncommand = "sh"',
        '[endpoints.x]\nbase_url = "http://example.com"',
    ],
)
def test_a_cast_cannot_reach_outside_itself(tmp_path, line):
    outside, folder = tmp_path / "outside.gguf", tmp_path / "cast"
    outside.touch()
    folder.mkdir()
    (folder / "link.gguf").symlink_to(outside)
    (folder / "cast.toml").write_text(INES + line.replace("OUTSIDE", outside.as_posix()))
    with pytest.raises(InvalidInput, match="line 3"):
        load_cast([folder / "cast.toml"])


def test_a_cast_may_name_a_repository_or_a_model_beside_it(tmp_path):
    (tmp_path / "own.gguf").touch()
    (tmp_path / "cast.toml").write_text(INES + 'model = "local:own.gguf"')
    assert (
        load_cast([tmp_path / "cast.toml"]).characters[0].model == f"local:{tmp_path.resolve() / 'own.gguf'}"
    )
    for spec in ("local:owner/Small-GGUF:Q4_K_M", "openrouter:maker/model-1.5:free", "ollama:qwen3:4b"):
        assert read(f'{INES}model = "{spec}"').characters[0].model == spec


def test_the_profile_fills_in_the_person_and_no_cast_raises_their_age():
    child = Person("Yui", "Likes cats.", 12)
    assert read(INES, user=child).user == child
    assert read('[user]\nabout = "A sailor."\n' + INES, user=child).user == Person("Yui", "A sailor.", 12)
    assert read('[user]\nname = "Mako"\nage = 30\n' + INES, user=child).user == Person("Mako", "", 12)


def test_a_mistyped_source_gets_a_remedy(tmp_path):
    with pytest.raises(InvalidInput, match="Did you mean 'japanese'"):
        load_cast(["japanse"])
    with pytest.raises(InvalidInput, match="Check the path"):
        load_cast([tmp_path / "gone.toml"])


TRICKY = st.text("\"'\\#[]{}=.\n a", max_size=30)


@given(st.lists(TRICKY, min_size=1, max_size=5), st.data())
def test_the_line_named_is_the_line_at_fault(personas, data):
    tables = []
    for number, persona in enumerate(personas):
        long_form = '"""' + persona.replace("\\", "\\\\").replace('"', '\\"') + '"""'
        written = data.draw(st.sampled_from([json.dumps(persona), long_form]))
        tables.append(f'[[character]] # it\'s [\nname = "C{number}"\npersona = {written}\n')
    tables[data.draw(st.integers(0, len(tables) - 1))] += "age = true\n"
    text = "".join(tables)
    with pytest.raises(InvalidInput, match=f"line {text.split(chr(10)).index('age = true') + 1}: age"):
        read(text)


@given(st.integers(0, 1500), st.integers(0, 40), TRICKY)
def test_any_damage_loads_or_gets_a_clear_error(start, size, noise):
    with suppress(InvalidInput):
        assert read(starter()[:start] + noise + starter()[start + size :]).characters


@pytest.mark.parametrize("data", [b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", b"%PDF-1.7\n", b"Dear Ines,", b""])
def test_another_kind_of_file_is_told_the_kinds_that_are_casts(data):
    with pytest.raises(InvalidInput, match=r"letter\.pdf is not a kind of cast.*\.toml.*\.charx"):
        cast_from_bytes("letter.pdf", data)


@pytest.mark.parametrize("text", [INES, '{"name": "Ines", "description": "A pilot.", "first_mes": "Hi."}'])
def test_a_cast_is_known_whatever_its_ending(text):
    assert cast_from_bytes("quay.txt", f"\ufeff\r\n{text}".encode()).characters[0].name == "Ines"


def test_a_cast_in_another_encoding_is_told_to_use_utf_8():
    with pytest.raises(InvalidInput, match="line 2: this is not UTF-8"):
        cast_from_bytes("quay.toml", INES.replace("Ines", "蓮").encode("cp932"))
