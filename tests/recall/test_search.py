import pytest

from zadan.store.search import search

LINES = [
    "The dogs ran to the Café.",
    "A dog-eared category list.",
    "My cat doesn’t like C++ 100%.",
    "To be or not to be",
    "東京都のネコ🎸",
    "자동차를 샀어",
    "ΟΔΟΣ Straße",
]


async def find(database, text, limit=20):
    return [(room, each.text) for room, each in await search(database, text, owner="me", limit=limit)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DOG", [1, 0]),
        ("cafe dog?", [0]),
        ("dog cat", [1]),
        ("cat", [2]),
        ("categ", [1]),
        ("doesn't", [2]),
        ("c++", [2]),
        ("%", [2]),
        ("_", []),
        ('"not to be"', [3]),
        ("京都", [4]),
        ("京の", []),
        ("ねこ", [4]),
        ("の", [4]),
        ("🎸", [4]),
        ("차", [5]),
        ("동차 샀", [5]),
        ("οδος STRASSE", [6]),
        ("dog zebra", []),
        ("  ", []),
    ],
)
@pytest.mark.parametrize("indexed", [False, True])
async def test_every_word_must_match(chat, text, expected, indexed):
    await chat.add(*LINES)
    if indexed:
        await chat.catch_up()

    assert await find(chat.database, text) == [("cafe", LINES[number]) for number in expected]


async def test_the_newest_come_first_from_all_of_the_owners_rooms(database, open_chat):
    quay, inn, other = await open_chat("quay"), await open_chat("inn"), await open_chat("den", owner="you")
    await quay.add("Saffron one.", days_ago=3)
    await inn.add("Saffron two.", days_ago=2)
    await quay.add("Saffron three.", days_ago=1)
    await other.add("Saffron four.", days_ago=0)

    assert await find(database, "saffron", limit=2) == [("quay", "Saffron three."), ("inn", "Saffron two.")]


async def test_a_match_is_found_behind_many_near_misses(chat):
    await chat.add("I write C++.", *["I write C."] * 1200)

    for text in ("write c++", "rite c++"):
        assert await find(chat.database, text) == [("cafe", "I write C++.")]
