"""Practising a language: a room's coach and help, and the person's cards and progress."""

import asyncio
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict
from starlette.responses import Response

from zadan.decisions.languages import LANGUAGE_NAMES
from zadan.decisions.practice.languages import DEFAULT_LEVEL, LEVELS, find_language, language_code
from zadan.engine.practice.choosing import cast_for
from zadan.features import practice
from zadan.formats.casts import DEFAULT_CAST
from zadan.formats.scenes import scenes_in
from zadan.values.corrections import Correction
from zadan.values.practice import Card, Day, Rating, Review, Ruby
from zadan.values.room import Scene
from zadan.web import responses
from zadan.web.endpoint import Endpoint
from zadan.web.registry import OpenRoom
from zadan.web.visit import Visit

Id = Annotated[int, Meta(ge=1, le=2**63 - 1)]


class PracticeChoices(Struct):
    casts: dict[str, str]  # Each language's code, and the cast that speaks it.
    levels: list[str]
    level: str  # The default.
    native: str | None  # From the settings.
    scenes: tuple[Scene, ...]


class PracticeView(Struct):
    """A room's practice without its coach, whose name may be a path on the server."""

    language: str
    level: str
    native: str
    scene: Scene | None


class Practising(Struct):
    practice: PracticeView | None
    corrections: list[Correction]


class PracticeChange(Struct, forbid_unknown_fields=True):
    practice: str | None = None  # A language, or "off".
    level: str | None = None
    native: str | None = None
    scene: str | None = None  # Or "off".


class SceneToOpen(Struct, forbid_unknown_fields=True):
    scene: str = ""


class Phrase(Struct, forbid_unknown_fields=True):
    text: str


class Word(Struct, forbid_unknown_fields=True):
    word: str = ""


class NewWord(Struct, forbid_unknown_fields=True):
    word: str
    meaning: str = ""
    message: Id | None = None


class Grade(Struct, forbid_unknown_fields=True):
    rating: Rating


async def practice_choices(visit: Visit, language: str = "en") -> PracticeChoices:
    """List what can be practised, with the scenes written in `language`."""
    casts = {code: next(iter(cast_for(code)), DEFAULT_CAST) for code in LANGUAGE_NAMES}
    scenes = await asyncio.to_thread(scenes_in, language_code(language))
    native = find_language(visit.settings.native or "")
    return PracticeChoices(casts, list(LEVELS), DEFAULT_LEVEL, native, scenes)


async def get_practice(room: OpenRoom) -> Practising:
    """Give what the room practises, and its corrections so far."""
    if not (now := room.state.setup.practice):
        return Practising(None, [])
    corrections = await practice.corrections(room.room, wait=False)
    return Practising(PracticeView(now.language, now.level, now.native, now.scene), corrections)


async def change_practice(room: OpenRoom, body: PracticeChange) -> None:
    """Change the language, the level or the like, from the next reply on. What is left out stays."""
    await practice.practise(room.room, **asdict(body))


async def open_talk(room: OpenRoom, body: SceneToOpen) -> None:
    """Have a character open a scene, or with none, an empty room. The answer comes when the round ends."""
    await (practice.start_scene(room.room, body.scene) if body.scene else practice.open_talk(room.room))


async def translate(room: OpenRoom, message: Id) -> Phrase:
    """Put a message into the learner's own language."""
    return Phrase(await practice.translate(room.room, message))


async def explain(room: OpenRoom, message: Id, body: Word) -> Phrase:
    """Explain a message, or one word of it."""
    return Phrase(await practice.explain(room.room, body.word, message))


async def reading(room: OpenRoom, message: Id) -> list[Ruby]:
    """Give a message with its furigana or its romanisation."""
    return await practice.reading_of(room.room, message)


async def hints(room: OpenRoom) -> list[str]:
    """Suggest replies to the characters' last line."""
    return await practice.hints(room.room)


async def how_to_say(room: OpenRoom, body: Phrase) -> Phrase:
    """Put a text into the language that is practised. Nothing is said in the room."""
    return Phrase(await practice.how_to_say(room.room, body.text))


async def save_word(room: OpenRoom, body: NewWord) -> Card:
    """Make a card of a word and its sentence."""
    return await practice.save_word(room.room, body.word, body.meaning, body.message)


async def review(room: OpenRoom) -> Review:
    """Sum up the talk since its last break of an hour."""
    return await practice.review(room.room)


async def list_cards(visit: Visit, language: str | None = None, due: bool = False) -> list[Card]:
    """List the person's cards, or only those that are due."""
    listing = practice.due_cards if due else practice.cards
    return await listing(visit.site.database, language, person=visit.person)


async def export_cards(visit: Visit, format: str = "csv", language: str | None = None) -> Response:
    """Export the cards as csv, or for anki."""
    text = await practice.export_cards(visit.site.database, format, language, person=visit.person)
    name = "words.csv" if format.lower() == "csv" else "words.txt"
    return responses.download(text, name, "application/octet-stream")


async def grade_card(visit: Visit, card: Id, body: Grade) -> Card:
    """Say how well a card was remembered."""
    return await practice.grade(visit.site.database, card, body.rating, person=visit.person)


async def remove_card(visit: Visit, card: Id) -> None:
    """Erase a card for good."""
    await practice.remove_card(visit.site.database, card, person=visit.person)


async def progress(visit: Visit, language: str | None = None) -> list[Day]:
    """Give a point for each day on which the person practised."""
    zone = visit.settings.timezone
    return await practice.progress(visit.site.database, language, timezone=zone, person=visit.person)


_ROOM = "/api/rooms/{room}"
_MESSAGE = f"{_ROOM}/messages/{{message}}"

routes = [
    Endpoint("GET", "/api/practice", practice_choices),
    Endpoint("GET", f"{_ROOM}/practice", get_practice),
    Endpoint("PATCH", f"{_ROOM}/practice", change_practice),
    Endpoint("POST", f"{_ROOM}/practice/opening", open_talk),
    Endpoint("POST", f"{_ROOM}/practice/hints", hints),
    Endpoint("POST", f"{_ROOM}/practice/phrase", how_to_say),
    Endpoint("POST", f"{_ROOM}/practice/words", save_word, status=201),
    Endpoint("POST", f"{_ROOM}/practice/review", review),
    Endpoint("POST", f"{_MESSAGE}/translation", translate),
    Endpoint("POST", f"{_MESSAGE}/explanation", explain),
    Endpoint("GET", f"{_MESSAGE}/reading", reading),
    Endpoint("GET", "/api/cards", list_cards),
    Endpoint("GET", "/api/cards/export", export_cards),
    Endpoint("POST", "/api/cards/{card}/grades", grade_card),
    Endpoint("DELETE", "/api/cards/{card}", remove_card),
    Endpoint("GET", "/api/progress", progress),
]
