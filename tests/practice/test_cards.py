import csv
import html
import io
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from zadan import ModelError, NotFound, join, leave
from zadan.features import practice
from zadan.formats.word_lists import word_list
from zadan.values.practice import Card, Day


async def test_a_word_is_saved_once_with_its_sentence_and_meaning(room, model, database):
    model.help = "train"
    await room.say("こんにちは")

    card = await practice.save_word(room, " 電車 ")
    assert (card.front, card.back, card.note) == ("電車", "train", "電車で行きますか。")

    await practice.save_word(room, "電車", "electric train")
    assert [card.back for card in await practice.cards(database)] == ["electric train"]
    assert await practice.cards(database, "ko") == await practice.cards(database, person="guest") == []


async def test_a_word_is_saved_even_if_the_model_is_down(room, model):
    model.help = ModelError("No connection.")

    assert (await practice.save_word(room, "猫")).back == ""


async def test_due_words_reach_the_characters_after_the_cached_prefix(room, database):
    await room.say("こんにちは")
    before = await room.prompt("蓮")
    card = await practice.save_word(room, "図書館", "library")

    after = await room.prompt("蓮")
    assert (after.system, after.turns) == (before.system, before.turns)
    assert "図書館" in after.tail

    await practice.grade(database, card.id, "easy")
    assert "図書館" not in str(await room.prompt("蓮"))


async def test_a_saved_word_tells_no_character_what_it_did_not_hear(room, open_room):
    await room.whisper("蓮", "宝石を隠しました")
    await leave(room, "ひなた")
    await room.say("誕生日の話です")
    await join(room, "ひなた")
    await practice.save_word(room, "宝石", "jewel")
    await practice.save_word(room, "誕生日", "birthday")

    assert "誕生日" in (await room.prompt("蓮")).tail
    assert "誕生日" not in str(await room.prompt("ひなた"))
    assert "宝石" not in str(await room.prompt("ひなた"))
    assert "宝石" not in str(await open_room("other", practice="ja").prompt("蓮"))


async def test_remembered_cards_rest_longer_and_forgotten_ones_come_back(room, database):
    card, rests = await practice.save_word(room, "猫", "cat"), []
    for rating in ("good", "good", "good", "good", "again"):
        with time_machine.travel(now := card.due + timedelta(seconds=1)):
            assert await practice.due_cards(database) == [card]
            card = await practice.grade(database, card.id, rating)
            assert await practice.due_cards(database) == []
        rests.append(card.due - now)

    assert rests[:4] == sorted(rests[:4])
    assert rests[3] > timedelta(days=7) > timedelta(hours=1) > rests[4]


async def test_nobody_else_can_grade_or_erase_a_card(room, database):
    card = await practice.save_word(room, "猫", "cat")
    with pytest.raises(NotFound):
        await practice.grade(database, card.id, "good", person="guest")
    with pytest.raises(NotFound):
        await practice.remove_card(database, card.id, person="guest")

    assert await practice.remove_card(database, card.id) == card
    assert await practice.cards(database) == []


async def test_progress_counts_by_the_local_day_and_a_review_by_the_sitting(room, database):
    with time_machine.travel(datetime(2027, 3, 1, 16, tzinfo=UTC)):
        await room.say("昨日、映画を見ます")
        await room.say("猫が好きです")
        card = await practice.save_word(room, "猫", "cat")
        first = await practice.review(room)
    with time_machine.travel(datetime(2027, 3, 4, tzinfo=UTC)):
        await room.say("おはよう")
        card = await practice.grade(database, card.id, "easy")
        second = await practice.review(room)
    with time_machine.travel(datetime(2027, 4, 1, tzinfo=UTC)):
        await practice.grade(database, card.id, "good")

    assert (first.lines, len(first.corrections), len(first.words)) == (2, 1, 1)
    assert (second.lines, second.corrections, second.words) == (1, (), ())
    start, middle, *later = await practice.progress(database, "ja", timezone="Asia/Tokyo")
    assert start == Day(day=date(2027, 3, 2), lines=2, corrections={"tense": 1}, saved=1, learned=0)
    assert (middle.lines, [middle, *later][-1].learned) == (1, 1)


async def test_a_goal_counts_only_with_a_line_that_met_it(room, model):
    model.help = '{"lines": {"goal 1": 1, "goal 2": 0, "goal 3": 7}}'
    await practice.start_scene(room, "restaurant")
    await room.say("おすすめは何ですか")

    assert [goal.met_by for goal in (await practice.review(room)).goals] == ["おすすめは何ですか", None, None]


def card_of(text):
    return Card(kind="word", language="en", front=text, back=text, due=datetime.now(UTC))


AWKWARD = st.lists(st.sampled_from([*'=+-@#"\t\n,<>&\\{a語', "[sound:x]", "[latex]"]), min_size=1).map(
    "".join
)


@pytest.mark.parametrize("format", ["anki", "csv"])
def test_no_cards_make_an_empty_file(format):
    assert word_list([], format) == ""


@given(AWKWARD)
def test_no_cell_of_a_csv_becomes_a_formula(text):
    _, row = csv.reader(io.StringIO(word_list([card_of(text)], "csv")))

    assert row[0] in (text, f"'{text}")
    assert not row[0].lstrip().startswith(("=", "+", "-", "@"))


@given(AWKWARD)
def test_an_anki_note_is_one_line_of_plain_text(text):
    [note] = [line for line in word_list([card_of(text)], "anki").splitlines() if not line.startswith("#")]
    [(front, _, tags)] = csv.reader([note], delimiter="\t")

    assert tags == "zadan en word"
    assert not set(front.replace("<br>", "")) & set("<>[\\{")
    assert not front.lstrip().startswith(("=", "+", "-", "@"))
    assert html.unescape(front.replace("<br>", "\n")) == text.removesuffix("\n")
