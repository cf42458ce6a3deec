"""`zadan words`: the learner's saved words and corrections."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Concatenate, get_args

import click

from zadan.cli.common import out, table
from zadan.cli.options import db_option, existing_database
from zadan.commands.practice import card_text
from zadan.features import practice
from zadan.formats.word_lists import FORMATS
from zadan.store.database import Database
from zadan.values.cast import fold
from zadan.values.practice import Card, Rating

language_option = click.option("--practice", "language", metavar="LANG", help="Only this language.")

_RATINGS: dict[str, Rating] = {
    key: rating
    for number, rating in enumerate(get_args(Rating), 1)
    for key in (str(number), rating[0], rating)
}


@click.group()
def words() -> None:
    """Review, list or export your saved words and corrections. In a chat, /word WORD saves one."""


@words.command("list")
@language_option
@db_option
def list_cards(language: str | None, db: str | None) -> None:
    """List your cards, with the day that each is due."""
    cards = _run(db, practice.cards, language)
    rows = [(str(card.id), f"{card.due.astimezone():%Y-%m-%d}", card_text(card)) for card in cards]
    out(table(rows) if rows else "You have no cards yet. In a chat with --practice, /word WORD saves one.")


@words.command()
@language_option
@db_option
def review(language: str | None, db: str | None) -> None:
    """Go through the cards that are due. Each answer is saved at once, so you can stop at any time."""
    queue = _run(db, practice.due_cards, language)
    while queue and (rating := _quiz(queue[0], len(queue))):
        card = _run(db, practice.grade, queue.pop(0).id, rating)
        queue += [card] if rating == "again" else []
    out(f"\n{len(queue)} left for next time." if queue else "Nothing is due now.")


@words.command()
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), default="csv", show_default=True)
@language_option
@db_option
def export(format: str, language: str | None, db: str | None) -> None:
    """Print your cards as a file for Anki or a spreadsheet."""
    out(_run(db, practice.export_cards, format, language), end="")


@words.command()
@click.argument("number", type=int)
@db_option
def rm(number: int, db: str | None) -> None:
    """Erase the card with this NUMBER."""
    out(f"Erased {card_text(_run(db, practice.remove_card, number))}")


def _quiz(card: Card, left: int) -> Rating | None:
    front = [f"Mend this: {card.front}"] if card.kind == "correction" else [card.front, card.note]
    back = [card.back, card.note if card.kind == "correction" else card.reading]
    out("\n".join(filter(None, [f"\n[{left} left]", *front])))
    if _ask("Enter shows the answer, q stops: ") is None:
        return None
    out("\n".join(filter(None, back)))
    while (typed := _ask("1 again, 2 hard, 3 good, 4 easy: ")) is not None:
        if typed in _RATINGS:
            return _RATINGS[typed]
    return None


def _ask(question: str) -> str | None:
    try:
        typed = fold(input(question))
    except EOFError:
        return None
    return None if typed == "q" else typed


def _run[**P, T](
    db: str | None,
    feature: Callable[Concatenate[Database, P], Awaitable[T]],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    """Open the database for one step only, so that nothing is left open while the person thinks."""

    async def step() -> T:
        async with existing_database(db) as database:
            return await feature(database, *args, **kwargs)

    return asyncio.run(step())
