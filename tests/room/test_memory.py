import asyncio
import re

import pytest

import zadan
from tests.support.chatter import chat_on, settle, summarising, texts
from tests.support.scripted import ScriptedModel
from zadan import Character, ZadanError


def echo(*words):
    """A summary that keeps each of `words` that its request held."""
    return lambda request: " ".join(["Summary:", *(word for word in words if word in str(request.prompt))])


def test_a_window_holds_exactly_the_last_messages_on_every_turn(open_room):
    room = open_room(ScriptedModel(lambda request: "n0"), memory="window:5")
    for number in range(1, 12):
        room.say(f"Oda, n{number}")
        expected = [*texts(room.messages()), "n99"][-5:]

        assert re.findall(r"\bn\d+", str(room.prompt("Oda", "n99"))) == [
            text.split()[-1] for text in expected
        ]


def test_a_buffer_holds_what_fits_and_takes_more_back_when_the_cap_rises(open_room):
    model = summarising()
    chat_on(open_room(model, memory="buffer", context=700), 30)

    assert "day 0 " not in model.prompts[-1]
    assert not any(request.background for request in model.requests)
    assert "day 0 " in str(open_room(model, context=9000).prompt("Oda"))


def test_each_character_may_have_a_mode_of_its_own(open_room):
    room = open_room(summarising(), cast=[Character("Tobin"), Character("Oda", memory="window:2")])
    chat_on(room, 3)

    assert "day 0 " in str(room.prompt("Tobin"))
    assert "day 1 " not in str(room.prompt("Oda"))


def test_one_summary_serves_all_who_heard_the_same_and_reuses_their_prefix(open_room):
    model = summarising(summary=echo("Sendai"))
    room = open_room(model, memory="summary", context=1200)
    room.say("Tobin, I live in Sendai.")
    chat_on(room, 30)

    [at] = [at for at, request in enumerate(model.requests) if request.background]
    asked, chat = model.requests[at].prompt, model.requests[at - 1].prompt
    assert (asked.system, asked.turns[:-1]) == (chat.system, chat.turns[: len(asked.turns) - 1])
    assert set(room.run(zadan.summaries).values()) == {"Summary: Sendai"}
    assert "I live in Sendai" not in str(room.prompt("Oda", "Where do I live?"))


def test_a_summary_is_asked_for_in_the_chats_language(open_room):
    model = summarising("そうですね。")
    room = open_room(model, context=800)
    for _ in range(20):
        room.say("今日はとてもいい天気で、港には船がたくさん来ています。")
        settle(room)

    assert "in Japanese and in at most" in next(
        str(each.prompt) for each in model.requests if each.background
    )


def test_a_slow_summary_holds_up_no_reply(open_room):
    room = open_room(summarising(summary=[asyncio.Event()]), context=800)

    assert all(room.say(f"Tobin, here is a line of quite some length, number {each}.") for each in range(40))


def test_a_backlog_is_indexed_and_summarised_only_on_request(open_room):
    model = summarising(summary=echo("Lisbon"))
    room = open_room(model, context=1000)
    room.append("User", "My sister keeps bees in Lisbon.", at="2023-05-08T13:56:00")
    for number in range(200):
        room.append("Oda", f"The boats are slow on day {number}.")
    chat_on(room, 2)

    assert len(model.requests) == 2
    assert "(8 May 2023)\nUser: My sister keeps bees in Lisbon." in str(room.prompt("Oda", "Who keeps bees?"))

    room.run(zadan.summarise)
    assert set(room.run(zadan.summaries).values()) == {"Summary: Lisbon"}


def test_small_talk_recalls_nothing_and_recalled_lines_stay_in_place(open_room):
    model = summarising()
    room = open_room(model, context=2000)
    room.say("Oda, my dog is called Pancake.")
    chat_on(room, 70)
    assert "recalled" not in room.prompt("Oda", "Haha, nice!").sections

    room.say("Everyone, what is my dog called?")

    first, second, third = [str(each.prompt) for each in model.requests if not each.background][-3:]
    assert third.startswith(second)
    assert second.startswith(first)
    assert third.count("Pancake") == 1


def test_the_person_can_correct_a_summary(open_room):
    room = open_room(summarising(), context=900)
    chat_on(room, 25)

    room.run(zadan.correct_summary, "It was trains, not boats.")

    assert "It was trains" in str(room.prompt("Oda"))
    assert "They spoke of boats" not in str(room.prompt("Oda"))


def test_one_correction_cannot_cross_between_different_summaries(open_room):
    room = open_room(summarising(summary=echo("saffron")), context=900)
    room.whisper("Mirel", "The crates hold saffron.")
    chat_on(room, 25)

    with pytest.raises(ZadanError, match="different summaries"):
        room.run(zadan.correct_summary, "The crates hold pepper.")


def test_a_pinned_note_stays_for_those_who_heard_it_until_it_is_removed(open_room):
    room = open_room(summarising(), memory="window:2")
    room.run(zadan.leave, "Oda")
    room.run(zadan.remember, "I am vegetarian.")
    room.run(zadan.join, "Oda")
    chat_on(room, 3)

    assert "vegetarian" in str(room.prompt("Mirel"))
    assert "vegetarian" not in str(room.prompt("Oda"))
    room.run(zadan.unpin, 1)
    assert "vegetarian" not in str(room.prompt("Mirel"))


def test_memory_across_rooms_is_off_until_turned_on_for_a_character(open_room, cast):
    open_room(ScriptedModel(), "alone", cast[1:2]).say("My dog is called Pancake.")
    room = open_room(ScriptedModel())

    def knows(name):
        return "Pancake" in str(room.prompt(name, "What is my dog called?"))

    assert not knows("Tobin")
    room.run(zadan.share_memory, "Tobin")
    room.run(zadan.share_memory, "Mirel")
    assert knows("Tobin")
    assert not knows("Mirel")


def test_usage_counts_every_request_once(open_room):
    model = summarising()
    room = open_room(model, context=900)
    chat_on(room, 25)

    assert len(model.requests) > 25
    assert room.run(zadan.usage).input == 10 * len(model.requests)


def test_appended_lines_stay_out_of_the_summaries_of_the_talk_around_them(open_room):
    model = summarising(summary=echo("Sendai"))
    room = open_room(model, context=1200)
    room.say("Tobin, I live in Sendai.")
    for number in range(150):
        room.append("Oda", f"An appended line, number {number}.")
    chat_on(room, 30)

    assert room.run(zadan.summaries)["Tobin"] == "Summary: Sendai"
    assert not any("appended" in str(request.prompt) for request in model.requests if request.background)


def test_forgetting_spares_other_summaries_and_the_rest_is_rebuilt_after_one_round(open_room):
    room = open_room(
        summarising(summary=echo("saffron", "day 3 of", "day 40 of")), memory="summary", context=900
    )
    room.whisper("Mirel", "The crates hold saffron.")
    chat_on(room, 70)

    room.forget(1)
    assert "day 40" in room.run(zadan.summaries)["Tobin"]
    chat_on(room, 1)

    assert room.run(zadan.summaries)["Mirel"] == "Summary: day 3 of day 40 of"


def test_memory_across_rooms_may_be_turned_on_where_the_fact_was_told(open_room, cast):
    alone = open_room(ScriptedModel(), "alone", cast[1:2])
    alone.say("My dog is called Pancake.")
    alone.run(zadan.share_memory, "Tobin")

    assert "Pancake" in str(open_room(ScriptedModel()).prompt("Tobin", "Tobin, say the name of my dog."))
