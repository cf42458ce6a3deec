"""A learner's cards. They belong to the person, and are shared by all of that person's rooms."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from zadan.store import messages
from zadan.store.database import Sql, marks
from zadan.values.errors import NotFound
from zadan.values.practice import Card


def add(sql: Sql, person: str, card: Card, room: int, message: int | None) -> Card:
    """Save a card that came from `message`. Saving it again updates its back and keeps its schedule."""
    source = messages.select(sql, room, "id = ?", (message,)) if message else []
    erased_with = (room, message) if card.kind == "correction" else (None, None)
    whispered, now = any(line.whisper for line in source), card.due.timestamp()
    [(number,)] = sql.execute(
        "INSERT INTO cards"
        " (person, kind, language, front, back, reading, room, message, whispered, saved, due)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (person, kind, language, front)"
        " DO UPDATE SET back = coalesce(nullif(excluded.back, ''), cards.back) RETURNING id",
        (
            *(person, card.kind, card.language, card.front, card.back, card.reading),
            *(*erased_with, int(whispered), now, now),
        ),
    )
    if source and card.note:
        note = (number, room, message, card.note)
        sql.execute("INSERT INTO card_notes VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", note)
    return get(sql, person, number)


def get(sql: Sql, person: str, number: int) -> Card:
    found = _select(sql, person, "id = ?", (number,)) if 0 < number < 2**63 else []
    if not found:
        raise NotFound(f"There is no card {number}. `zadan words list` shows the cards with their numbers.")
    return found[0]


def listing(sql: Sql, person: str, language: str | None, since: float = 0) -> list[Card]:
    condition = "language = coalesce(?, language) AND saved >= ? ORDER BY id"
    return _select(sql, person, condition, (language, since))


def due(sql: Sql, person: str, language: str | None, now: datetime) -> list[Card]:
    condition = "language = coalesce(?, language) AND due <= ? ORDER BY due, id"
    return _select(sql, person, condition, (language, now.timestamp()))


def due_words(
    sql: Sql, room: int, person: str, language: str, witness: str, now: datetime, limit: int
) -> list[str]:
    """Give words for `witness` to use. Any from a whisper, or said here out of its earshot, are left out."""
    heard = messages.heard_by(sql, room, witness)
    rows = sql.execute(
        "SELECT front FROM cards WHERE person = ? AND language = ? AND due <= ?"
        " AND kind = 'word' AND whispered = 0 AND NOT EXISTS ("
        "  SELECT 1 FROM card_notes JOIN messages ON messages.room = card_notes.room"
        "  AND messages.id = card_notes.message WHERE card = cards.id AND card_notes.room = ?"
        f"  AND audience NOT IN ({marks([0, *heard])})"
        ") ORDER BY due LIMIT ?",
        (person, language, now.timestamp(), room, 0, *heard, limit),
    )
    return [front for (front,) in rows]


def schedule_of(sql: Sql, person: str, number: int) -> str | None:
    [(schedule,)] = sql.execute("SELECT schedule FROM cards WHERE id = ?", (get(sql, person, number).id,))
    return str(schedule) if schedule else None


def reschedule(sql: Sql, number: int, schedule: str, next_due: datetime, learned: datetime | None) -> None:
    """Store a review's outcome. A card keeps the day that it was first learned, until it is forgotten."""
    sql.execute(
        "UPDATE cards SET schedule = ?, due = ? WHERE id = ?", (schedule, next_due.timestamp(), number)
    )
    if learned:
        sql.execute(
            "UPDATE cards SET learned = coalesce(learned, ?) WHERE id = ?", (learned.timestamp(), number)
        )
    else:
        sql.execute("UPDATE cards SET learned = NULL WHERE id = ?", (number,))


def remove(sql: Sql, person: str, number: int) -> Card:
    card = get(sql, person, number)
    sql.execute("DELETE FROM cards WHERE id = ?", (number,))
    return card


def history(sql: Sql, person: str, language: str | None) -> list[tuple[float, float | None]]:
    """Give the times at which each word was saved and learned."""
    return sql.execute(
        "SELECT saved, learned FROM cards WHERE person = ? AND kind = 'word'"
        " AND language = coalesce(?, language)",
        (person, language),
    )


def _select(sql: Sql, person: str, condition: str, parameters: Sequence[Any]) -> list[Card]:
    rows = sql.execute(
        "SELECT id, kind, language, front, back, reading, coalesce(note, ''), due"
        f" FROM cards LEFT JOIN card_notes ON card = id WHERE person = ? AND {condition}",
        (person, *parameters),
    )
    return [_card(row) for row in rows]


def _card(row: Any) -> Card:
    number, kind, language, front, back, reading, note, seconds = row
    at = datetime.fromtimestamp(seconds, UTC)
    return Card(
        id=number, kind=kind, language=language, front=front, back=back, reading=reading, note=note, due=at
    )
