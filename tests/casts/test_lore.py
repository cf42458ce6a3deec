import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan import Character, Room
from zadan.decisions.lore import triggered
from zadan.decisions.tokens import count_tokens
from zadan.formats.casts import cast_from_bytes, load_cast
from zadan.values.lore import Lorebook, LoreEntry


def world(*entries, report=print, **options):
    """Load entries as SillyTavern writes them."""
    data = {
        "entries": {str(n): {"content": f"entry {n}"} | each for n, each in enumerate(entries)},
        **options,
    }
    friends = load_cast(["friends"])
    return cast_from_bytes("world.json", json.dumps(data).encode(), joining=friends, report=report).lore


def lore(book, *lines, budget=1000, length=None, **options):
    return triggered(book, lines[-20:], budget, length=length or len(lines), **options)


@pytest.mark.parametrize(
    ("key", "line", "fires"),
    [
        ("fog", "Mako: FOG again!", True),
        ("fog", "Mako: foggy", False),
        ("fog", "Mako: ｆｏｇがすごい", True),
        ("café", "Mako: cafés", False),
        ("old pier", "Mako: the old piers", True),
        ("C++", "Mako: c++?", True),
        ("森", "Mako: あの森へ行こう", True),
        ("ドラゴン", "Mako: ﾄﾞﾗｺﾞﾝだ", True),
        ("호떡", "Mako: 호떡이는 잘 있어?", True),
        ("mako", "Mako: hello", True),
        (r"/\bfo+g\b/i", "Mako: FOOOGだ", True),
        ("/fog/", "Mako: FOG", False),
        ("/(?<a>森|숲)の\\k<a>/u", "Mako: 森の森", True),
        ("f.g", "Mako: fog", False),
    ],
)
def test_keys_trigger_in_each_language(key, line, fires):
    assert lore(world({"key": [key]}), line) == (["entry 0"] if fires else [])


def test_an_entry_can_set_how_it_matches():
    book = world(
        {"key": ["Rose"], "caseSensitive": True},
        {"key": ["ros"], "matchWholeWords": False},
        {"key": ["rose"], "scanDepth": 3},
        {"key": ["rose"], "disable": True},
        {"key": [""], "matchWholeWords": False},
        {"constant": True},
    )
    assert lore(book, "a Rose") == ["entry 0", "entry 1", "entry 2", "entry 5"]
    assert lore(book, "a rose", "b") == ["entry 1", "entry 2", "entry 5"]
    assert lore(book, "a rose", "b", "c") == ["entry 2", "entry 5"]


@pytest.mark.parametrize(("logic", "outcomes"), [(0, "011"), (1, "110"), (2, "100"), (3, "001")])
def test_secondary_keys_follow_their_logic(logic, outcomes):
    entry = {"key": ["fog"], "selective": True, "selectiveLogic": logic}
    book = world(entry | {"keysecondary": ["sea", "sky"]})
    assert "".join(str(len(lore(book, line))) for line in ("fog", "fog sea", "fog sea sky")) == outcomes
    assert lore(world(entry | {"keysecondary": []}), "fog")


def test_entries_trigger_each_other_unless_told_not_to():
    entries = [
        {"key": ["fog"], "content": "@@depth 4\nSee the pier.{{hidden_key:gulls}}"},
        {"key": ["pier"], "content": "Fog and tide.", "preventRecursion": True},
        {"key": ["gulls"], "content": "Loud.", "delayUntilRecursion": True},
        {"key": ["tide"]},
        {"key": ["pier"], "excludeRecursion": True},
    ]
    assert lore(world(*entries), "fog") == ["See the pier.", "Fog and tide.", "Loud."]
    assert lore(world(*entries), "gulls") == []
    assert lore(world(*entries, recursive_scanning=False), "fog") == ["See the pier."]


def test_over_budget_the_least_important_go_and_the_rest_keep_their_order():
    book = world(*({"key": ["fog"], "order": order} for order in (3, 1, 2)))
    assert lore(book, "fog") == ["entry 1", "entry 2", "entry 0"]
    assert lore(book, "fog", budget=2 * count_tokens("entry 0")) == ["entry 2", "entry 0"]


def timeline(entry, lines):
    book = world({"key": ["fog"], "scanDepth": 1} | entry)
    return "".join(str(len(lore(book, *lines[: now + 1]))) for now in range(len(lines)))


def test_timed_entries_stay_rest_and_wait():
    assert timeline({"sticky": 2}, ["fog", "a", "b", "c"]) == "1110"
    assert timeline({"delay": 3}, ["fog"] * 4) == "0011"
    assert timeline({"sticky": 1, "cooldown": 2}, ["fog"] * 40) == "1100" * 10


def test_chance_and_groups_vary_with_the_chat_but_not_between_calls():
    book = world({"key": ["fog"], "probability": 30}, *[{"key": ["fog"], "group": "weather"}] * 2)
    draws = [lore(book, "fog", length=length) for length in range(1, 301)]
    assert draws == [lore(book, "fog", length=length) for length in range(1, 301)]
    assert 60 < sum("entry 0" in each for each in draws) < 120
    assert {tuple(set(each) - {"entry 0"}) for each in draws} == {("entry 1",), ("entry 2",)}


def test_a_pattern_that_never_finishes_is_switched_off_with_one_report():
    book, notes = world({"key": ["/(a|aa)+$/"]}, {"key": ["fog"]}), []
    for ending in "!?":
        assert lore(book, "fog " + "a" * 80 + ending, report=notes.append) == ["entry 1"]
    assert len(notes) == 1 and "takes too long" in notes[0]


@pytest.mark.parametrize("pattern", ["/(/", "/(a{9999}){9999}/", "/(?R)a/", f"/{'(' * 30}a{')+' * 30}/"])
def test_a_pattern_that_cannot_be_compiled_safely_is_reported(pattern):
    notes = []
    assert lore(world({"key": [pattern]}, report=notes.append), "aaa") == []
    assert "never match" in notes[0]


@given(st.lists(st.text("ab森숲 ", min_size=1, max_size=6), max_size=8, unique=True), st.text("abAB森숲 ,"))
def test_the_index_finds_what_trying_every_key_finds(keys, line):
    def is_there(key):
        return re.search(f"(?<![ab]){key}(?![ab])" if re.fullmatch("[ab]+", key) else key, line.lower())

    book = Lorebook(tuple(LoreEntry(key, (key,), triggers_lore=False) for key in keys))
    assert lore(book, line) == list(filter(is_there, keys))


def test_the_sample_lorebook_reaches_only_the_card_that_links_it(shared):
    cards = shared / "samples/cards"
    cast = load_cast([cards / "seraphina.png", cards / "eldoria.worldinfo.json", "friends"])
    assert cast.lore is None
    assert lore(cast.characters[0].lore, "Mako: Where is Eldoria?", budget=4000)


def test_lore_reaches_only_its_owner_and_only_the_end_of_the_prompt():
    def prompts(book):
        cast = [Character("Ines", lore=book), Character("Bram")]
        with Room("quay", cast, model="ollama:never-called", db=":memory:") as room:
            room.append("Bram", "Morning.")
            return [str(room.prompt(name, "霧がすごいね")) for name in ("Ines", "Bram")]

    plain, _ = prompts(None)
    ines, bram = prompts(world({"key": ["霧"], "content": "The horn is broken."}))

    assert "The horn is broken." in ines and "horn" not in bram
    assert ines.startswith(plain[: plain.rindex("霧がすごいね")])
