"""Saving words, and reviewing them and past mistakes at growing intervals."""

import asyncio
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import get_args

from msgspec.structs import replace

from zadan.decisions.practice.languages import language_code
from zadan.decisions.tokens import clip
from zadan.engine import acting
from zadan.engine.requests import checked_text
from zadan.engine.room import AsyncRoom
from zadan.features.practice.help import MessageId, answer, line_with
from zadan.features.practice.readings import readings
from zadan.features.practice.starting import practice_of
from zadan.formats.word_lists import word_list
from zadan.store import practice_cards as store
from zadan.store.database import Database, Sql
from zadan.values.cast import OWNER, fold
from zadan.values.errors import InvalidInput, ModelError
from zadan.values.events import Notice
from zadan.values.practice import Card, Rating

LONGEST_WORD = 100
LONGEST_MEANING = 1000
SENTENCE_TOKENS = 200
LEARNED_AFTER = timedelta(days=7)


async def save_word(room: AsyncRoom, word: str, meaning: str = "", message_id: MessageId = None) -> Card:
    """Make a card of a word and the sentence that it came from. A model gives any missing meaning."""
    word, meaning = " ".join(checked_text(word).split()), checked_text(meaning, may_be_blank=True).strip()
    if len(word) > LONGEST_WORD or len(meaning) > LONGEST_MEANING:
        raise InvalidInput(
            f"Keep a word to {LONGEST_WORD} characters, and its meaning to {LONGEST_MEANING:,}."
        )
    state, language = await room.state(), (await practice_of(room)).language
    line = await line_with(room, word, message_id)
    sentence = _sentence_with(word, line.text) if line else ""
    try:
        meaning = meaning or await answer(room, "define", line and replace(line, text=sentence), word)
    except ModelError as error:
        state.publish(Notice(f"The word has no meaning yet. /word {word} = MEANING gives it one. {error}"))
    reading = await asyncio.to_thread(_reading, word, language)
    now, person = datetime.now(UTC), acting.actor()
    card = Card(
        kind="word", language=language, front=word, back=meaning, reading=reading, note=sentence, due=now
    )
    return await state.database.write(store.add, person, card, state.snapshot.id, line.id if line else None)


async def cards(database: Database, language: str | None = None, *, person: str = OWNER) -> list[Card]:
    """List the cards, oldest first."""
    return await database.read(store.listing, person, language and language_code(language))


async def due_cards(database: Database, language: str | None = None, *, person: str = OWNER) -> list[Card]:
    return await database.read(store.due, person, language and language_code(language), datetime.now(UTC))


async def grade(database: Database, card_id: int, rating: Rating, *, person: str = OWNER) -> Card:
    """Say how well a card was remembered, and return it with its next time."""
    if rating not in get_args(Rating):
        raise InvalidInput(f"{rating!r} is not a rating. Use {', '.join(get_args(Rating))}.")
    return await database.write(_grade, person, card_id, rating, datetime.now(UTC))


async def remove_card(database: Database, card_id: int, *, person: str = OWNER) -> Card:
    """Erase a card for good."""
    card = await database.write(store.remove, person, card_id)
    await database.scrub()
    return card


async def export_cards(
    database: Database, format: str, language: str | None = None, *, person: str = OWNER
) -> str:
    """Write the cards as a file for "anki", or as "csv"."""
    return await asyncio.to_thread(word_list, await cards(database, language, person=person), format)


def _grade(sql: Sql, person: str, number: int, rating: Rating, now: datetime) -> Card:
    import fsrs

    schedule = store.schedule_of(sql, person, number)
    before = fsrs.Card.from_json(schedule) if schedule else fsrs.Card(card_id=number)
    after, _ = fsrs.Scheduler().review_card(before, fsrs.Rating[rating.title()], now)
    store.reschedule(
        sql, number, after.to_json(), after.due, now if after.due - now >= LEARNED_AFTER else None
    )
    return store.get(sql, person, number)


def _sentence_with(word: str, text: str) -> str:
    sentences = re.split(r"(?<=[。！？\n])|(?<=[.!?])\s", text)
    return clip(next((each for each in sentences if fold(word) in fold(each)), text).strip(), SENTENCE_TOKENS)


def _reading(word: str, language: str) -> str:
    with suppress(InvalidInput):  # A card does without one.
        reading = "".join(ruby.reading or ruby.text for ruby in readings(word, language))
        return "" if reading == word else reading
    return ""
