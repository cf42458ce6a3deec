"""Where each character's window starts, and its summary of the time before."""

from zadan.decisions.visibility import witnessed
from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.memory import Step
from zadan.values.messages import Message

_ON_BRANCH = """(through = 0 OR
    (SELECT position FROM messages WHERE messages.room = steps.room AND id = steps.through) IS NOT NULL)"""


def latest(sql: Sql, room: Snapshot, reader: str, track: str) -> Step:
    """Find the newest step that holds on the current branch and leaves the head in the window."""
    rows = sql.execute(
        "SELECT through, made_at, summary, summarised FROM steps"
        f" WHERE room = ? AND reader = ? AND track = ? AND through < ? AND {_ON_BRANCH}"
        " ORDER BY through DESC LIMIT 1",
        (room.id, reader, track, room.head or 1),
    )
    if not rows:
        return Step()
    [(through, made_at, summary, summarised)] = rows
    return Step(through=through, made_at=made_at, summary=summary, summarised=summarised)


def save(sql: Sql, room: int, reader: str, track: str, step: Step) -> None:
    sql.execute(
        "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (room, reader, track, through)"
        " DO UPDATE SET made_at = excluded.made_at, summary = excluded.summary,"
        " summarised = excluded.summarised",
        (room, reader, track, step.through, step.made_at, step.summary, step.summarised),
    )


def drop_drawing_on(sql: Sql, room: int, message: Message, *, is_on_branch: bool) -> None:
    """Delete the steps whose summaries may hold a message's words: its witnesses', from then on."""
    readers = {reader for (reader,) in sql.execute("SELECT reader FROM steps WHERE room = ?", (room,))}
    elsewhere = "" if is_on_branch else f" AND NOT {_ON_BRANCH}"
    sql.executemany(
        f"DELETE FROM steps WHERE room = ? AND reader = ? AND through >= ?{elsewhere}",
        [(room, reader, message.id) for reader in readers if witnessed(reader, message.audience)],
    )


def copy(sql: Sql, source: int, target: int, head: int) -> None:
    """Give a forked room the steps of the branch that it was forked from, up to `head`."""
    sql.execute(
        "INSERT INTO steps SELECT ?, reader, track, through, made_at, summary, summarised FROM steps"
        f" WHERE room = ? AND through <= ? AND {_ON_BRANCH}",
        (target, source, head),
    )
