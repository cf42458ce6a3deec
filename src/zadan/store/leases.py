"""One writer at a time in a room, across tasks, processes and computers."""

import os
import socket
import time

from zadan.store.database import Sql
from zadan.store.rooms import Snapshot
from zadan.values.errors import LeaseLost

LEASE_SECONDS = 8.0


class Busy(Exception):
    """Somebody else holds the room. Wait, and try again."""


def new_holder() -> str:
    return f"{socket.gethostname()} {os.getpid()} {os.urandom(6).hex()}"


def is_held(room: Snapshot) -> bool:
    return room.holder is not None and room.expires > time.time() and not _has_died(room.holder)


def require_free(sql: Sql, room: Snapshot) -> None:
    """Raise `Busy`, or else make sure that a writer whose lease ran out can write no more."""
    if is_held(room):
        raise Busy
    if room.holder is not None:
        sql.execute("UPDATE rooms SET holder = NULL, fence = fence + 1 WHERE id = ?", (room.id,))


def require_fence(room: Snapshot, fence: int | None) -> None:
    if room.fence != fence:
        raise LeaseLost


def take(sql: Sql, room: Snapshot, holder: str) -> int:
    """Take a free room, and return the fencing number that each write under the lease must show."""
    [(fence,)] = sql.execute(
        "UPDATE rooms SET holder = ?, fence = fence + 1, expires = ? WHERE id = ? RETURNING fence",
        (holder, time.time() + LEASE_SECONDS, room.id),
    )
    return int(fence)


def renew(sql: Sql, room: int, holder: str) -> None:
    expires = time.time() + LEASE_SECONDS
    sql.execute("UPDATE rooms SET expires = ? WHERE id = ? AND holder = ?", (expires, room, holder))


def release(sql: Sql, room: int, holder: str) -> None:
    sql.execute("UPDATE rooms SET holder = NULL WHERE id = ? AND holder = ?", (room, holder))


def _has_died(holder: str) -> bool:
    host, process, _ = holder.rsplit(" ", 2)
    if host != socket.gethostname() or int(process) == os.getpid():
        return False
    import psutil

    try:
        return psutil.Process(int(process)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
