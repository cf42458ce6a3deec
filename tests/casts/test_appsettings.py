import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.formats.casts import cast_from_bytes, load_cast
from zadan.formats.json_text import parse_json
from zadan.values.errors import InvalidInput

FILE = """\ufeff{ /* two
  friends */ "logging": {"Level": "http://x"}, "USER": "I am $NAME.", // the learner
  "personas": [
    {"system": "$USER\\nYou are $NAME ($FULLNAME), $AGE. $JOB costs $5, $NAMELY $name $BOOK.",
     "listsize": "2", "profile": {"name": "Mirel", "fullName": "Mirel Oda", "age": 31, "job": "$AGE",},
     "favorite": {"color": "darkCYAN", "food": "Soup"}},
    {"Profile": {"Name": "蓮", "Age": "17歳"}, "Favorite": {"Color": "Green"}, "System": null},
    {"Favorite": {"Color": "Sky"}},
  ],
}"""


def read(text):
    return cast_from_bytes("appsettings.json", text.encode())


def test_values_are_inserted_once_and_other_dollars_stay():
    mirel = read(FILE).characters[0]
    assert mirel.instructions == "You are Mirel (Mirel Oda), 31. $AGE costs $5, $NAMELY $name ."


def test_others_know_the_fields_and_the_person_is_described_once():
    cast = read(FILE)
    mirel = cast.characters[0]
    assert "Soup" in mirel.persona and "You are" not in mirel.persona
    assert cast.user.about == "I am $NAME." and "I am" not in mirel.persona + mirel.instructions
    assert cast.policy == "all"


def test_any_field_may_be_missing_or_a_number_or_text():
    found = [(each.name, each.age, each.color, each.min_recent) for each in read(FILE).characters]
    assert found == [("Mirel", 31, "cyan", 8), ("蓮", 17, "bright_green", 20), ("Persona 3", None, None, 20)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILE.replace('"Soup"', "Soup"), "line 6: this is not valid JSON"),
        (FILE[:-2], "line 9: this is not valid JSON"),
        (FILE.replace('"2"', '"two"'), r"at personas\[0\].listsize: listsize can't be 'two'"),
        (FILE.replace("蓮", "mirel"), "Two members of the cast are called 'mirel'"),
        ('{"Personas": []}', "has 0 characters"),
        ('{"Personas": ' + "[" * 100_000, "nested more than 64"),
        ('{"a": ' + "[" * 100 + "]" * 100 + "}", "nested more than 64"),
        ("[" + "[]," * 1_500_000 + "[]]", "over the limit"),
        (json.dumps({"Personas": [{"System": "$JOB" * 9999, "Profile": {"Job": "x" * 99_999}}]}), "Shorten"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_file_says_where(text, message):
    with pytest.raises(InvalidInput, match=message):
        read(text)


TEXT = st.text('/*,]}"\\\n aあ', max_size=8)


@given(st.recursive(TEXT | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner)))
def test_comments_and_trailing_commas_change_nothing(value):
    lines = json.dumps([value], indent=0).split("\n")
    for number, following in enumerate(lines[1:]):
        lines[number] += "," if following[0] in "]}" else ""
    assert parse_json(' // "a,]\n/* }\n" */'.join(lines), "file") == [value]


def test_the_sample_loads(shared):
    john, emily = load_cast([shared / "samples/appsettings.json"]).characters
    assert john.instructions.startswith("You are John, a 24-year-old")
    assert (emily.age, emily.color, emily.min_recent) == (22, "bright_magenta", 9)
