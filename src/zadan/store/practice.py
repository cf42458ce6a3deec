"""A learner's lines, their corrections, and the help that has been asked for."""

from datetime import UTC, datetime

import msgspec

from zadan.store import practice_cards
from zadan.store.database import Sql
from zadan.values.corrections import Correction, Mistake
from zadan.values.messages import Message
from zadan.values.practice import Card


def add_line(sql: Sql, room: int, line: Message, person: str, language: str) -> bool:
    """Count a line as spoken. This gives False if it already has been, or has been erased."""
    added = sql.execute(
        "INSERT INTO practised (room, message, person, language, at)"
        " SELECT room, id, ?, ?, at FROM messages WHERE room = ? AND id = ?"
        " ON CONFLICT DO NOTHING RETURNING message",
        (person, language, room, line.id),
    )
    return bool(added)


def add_correction(sql: Sql, room: int, correction: Correction) -> bool:
    """Store a correction and make a card of it, unless its line has been erased meanwhile."""
    rows = sql.execute(
        "UPDATE practised SET mistake = ?, correction = ? WHERE room = ? AND message = ?"
        " RETURNING person, language",
        (correction.kind, msgspec.json.encode(correction).decode(), room, correction.message_id),
    )
    for person, language in rows:
        card = Card(
            kind="correction",
            language=language,
            front=correction.original,
            back=correction.corrected,
            note=correction.reason,
            due=datetime.now(UTC),
        )
        practice_cards.add(sql, person, card, room, correction.message_id)
    return bool(rows)


def lines(sql: Sql, room: int, person: str, first: int = 0) -> dict[int, Correction | None]:
    """Give the person's practised lines on the current branch, from the message `first` on."""
    rows = sql.execute(
        "SELECT message, correction FROM practised"
        " JOIN messages ON messages.room = practised.room AND id = message"
        " WHERE practised.room = ? AND person = ? AND message >= ? AND position IS NOT NULL ORDER BY message",
        (room, person, first),
    )
    return {number: text and msgspec.json.decode(text, type=Correction) for number, text in rows}


def history(sql: Sql, person: str, language: str | None) -> list[tuple[float, Mistake | None]]:
    """Give the time of every line that the person has practised, and its kind of mistake."""
    return sql.execute(
        "SELECT at, mistake FROM practised WHERE person = ? AND language = coalesce(?, language)",
        (person, language),
    )


def stored_help(sql: Sql, room: int, person: str, question: str) -> str | None:
    query = "SELECT answer FROM help WHERE room = ? AND person = ? AND question = ?"
    return next((answer for (answer,) in sql.execute(query, (room, person, question))), None)


def add_help(sql: Sql, room: int, person: str, question: str, message: int | None, answer: str) -> None:
    if message is None or sql.execute("SELECT 1 FROM messages WHERE room = ? AND id = ?", (room, message)):
        sql.execute(
            "INSERT INTO help SELECT id, ?, ?, ?, ? FROM rooms WHERE id = ? ON CONFLICT DO NOTHING",
            (person, question, message, answer, room),
        )
