"""Looking back: corrections, the last sitting, and progress over time."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta, tzinfo
from itertools import pairwise

from zadan.decisions.practice import helping
from zadan.decisions.practice.languages import language_code
from zadan.engine import acting, asking
from zadan.engine.practice.coach import tutor
from zadan.engine.room import AsyncRoom
from zadan.engine.state import RoomState, zone_named
from zadan.features import branches
from zadan.features.practice.starting import practice_of
from zadan.store import practice as store
from zadan.store import practice_cards
from zadan.store.database import Database, Sql
from zadan.values.cast import OWNER
from zadan.values.corrections import Correction, Mistake
from zadan.values.errors import ModelError
from zadan.values.events import Notice
from zadan.values.messages import Message
from zadan.values.practice import Day, Goal, Review
from zadan.values.room import Practice

SITTING_GAP = timedelta(hours=1)
LONGEST_SITTING = 2000
LINES_JUDGED = 30
COACH_PATIENCE_SECONDS = 60


async def corrections(room: AsyncRoom, *, wait: bool = True) -> list[Correction]:
    """List the corrections on the current branch, oldest first, after any that are on their way."""
    rounds = await room.rounds()
    if wait:
        await rounds.coach.wait(COACH_PATIENCE_SECONDS)
    lines = await rounds.state.read(store.lines, acting.actor())
    return [correction for correction in lines.values() if correction]


async def review(room: AsyncRoom) -> Review:
    """Sum up the talk since its last break of an hour. A model is called only to judge a scene's goals."""
    rounds, practice = await room.rounds(), await practice_of(room)
    await rounds.coach.wait(COACH_PATIENCE_SECONDS)
    state, person = rounds.state, acting.actor()
    sitting = _last_sitting(await branches.recent(room, LONGEST_SITTING))
    first, start = (sitting[0].id, sitting[0].at) if sitting else (0, datetime.now(state.zone))
    lines = await state.read(store.lines, person, first)
    saved = await state.database.read(practice_cards.listing, person, practice.language, start.timestamp())
    return Review(
        minutes=round((sitting[-1].at - start) / timedelta(minutes=1)) if sitting else 0,
        lines=len(lines),
        corrections=tuple(filter(None, lines.values())),
        words=tuple(card for card in saved if card.kind == "word"),
        goals=await _goals(state, practice, [line.text for line in sitting if line.id in lines]),
    )


async def progress(
    database: Database, language: str | None = None, *, timezone: str | None = None, person: str = OWNER
) -> list[Day]:
    """Give a point for each day on which the person practised, oldest first."""
    zone = await asyncio.to_thread(zone_named, timezone)
    return await database.read(_days, person, language and language_code(language), zone)


def _last_sitting(lines: list[Message]) -> list[Message]:
    starts = [place for place, (a, b) in enumerate(pairwise(lines), 1) if b.at - a.at > SITTING_GAP]
    return lines[max(starts, default=0) :]


async def _goals(state: RoomState, practice: Practice, said: Sequence[str]) -> tuple[Goal, ...]:
    goals, said, answer = practice.scene.goals if practice.scene else (), said[-LINES_JUDGED:], ""
    if goals and said:
        try:
            answer = await asking.ask(
                state, tutor(state, practice), helping.goals_request(practice, goals, said)
            )
        except ModelError as error:
            state.publish(Notice(f"The goals couldn't be checked. {error}", "error"))
    return helping.goals_met(answer, goals, said)


def _days(sql: Sql, person: str, language: str | None, zone: tzinfo) -> list[Day]:
    def day_of(seconds: float) -> date:
        return datetime.fromtimestamp(seconds, zone).date()

    lines: dict[date, list[Mistake | None]] = defaultdict(list)
    for at, mistake in store.history(sql, person, language):
        lines[day_of(at)].append(mistake)
    words = practice_cards.history(sql, person, language)
    saved, learned = Counter(day_of(at) for at, _ in words), Counter(day_of(at) for _, at in words if at)
    days, all_saved, all_learned = [], 0, 0
    for day in sorted({*lines, *saved, *learned}):
        all_saved, all_learned = all_saved + saved[day], all_learned + learned[day]
        mistakes = dict(Counter(filter(None, lines[day])))
        days.append(
            Day(day=day, lines=len(lines[day]), corrections=mistakes, saved=all_saved, learned=all_learned)
        )
    return days
