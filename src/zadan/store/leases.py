"""One writer at a time in a room, across tasks, processes and computers."""

import os
import socket
from collections.abc import Collection
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from zadan.store.database import Sql, marks
from zadan.store.rooms import Snapshot
from zadan.values.errors import LeaseLost

LEASE_SECONDS = 8.0


class Busy(Exception):
    """Somebody else holds the room. Wait, and try again."""


class Standing(Struct, frozen=True):
    version: int
    fence: int
    is_held: bool


def new_holder() -> str:
    return f"{_computer()} {os.getpid()} {os.urandom(6).hex()}"


def is_held(room: Snapshot) -> bool:
    return bool(room.is_leased and room.holder and not _has_died(room.holder))


def survey(sql: Sql, rooms: Collection[int]) -> dict[int, Standing]:
    """Glance at many rooms in one query. Those that have been erased are left out."""
    query = f"SELECT id, version, fence, holder, expires > epoch() FROM rooms WHERE id IN ({marks(rooms)})"
    return {
        room: Standing(version, fence, bool(is_leased and holder and not _has_died(holder)))
        for room, version, fence, holder, is_leased in sql.execute(query, list(rooms))
    }


def require_free(sql: Sql, room: Snapshot) -> None:
    """Raise `Busy`, or else make sure that a writer whose lease ran out can write no more."""
    if is_held(room):
        raise Busy
    if room.holder is not None:
        sql.execute("UPDATE rooms SET holder = NULL, fence = fence + 1 WHERE id = ?", (room.id,))


def require_fence(room: Snapshot, fence: int | None) -> None:
    if room.fence != fence:
        raise LeaseLost


def take(sql: Sql, room: Snapshot, holder: str) -> Snapshot:
    """Take a free room. Each write under the lease must show the new `fence`."""
    [(fence,)] = sql.execute(
        "UPDATE rooms SET holder = ?, fence = fence + 1, expires = epoch() + ? WHERE id = ? RETURNING fence",
        (holder, LEASE_SECONDS, room.id),
    )
    return replace(room, holder=holder, fence=fence, is_leased=True)


def renew(sql: Sql, room: int, holder: str) -> None:
    query = "UPDATE rooms SET expires = epoch() + ? WHERE id = ? AND holder = ?"
    sql.execute(query, (LEASE_SECONDS, room, holder))


def release(sql: Sql, room: int, holder: str) -> None:
    sql.execute("UPDATE rooms SET holder = NULL WHERE id = ? AND holder = ?", (room, holder))


@cache
def _computer() -> str:
    """Name the place in which this process's id means something. Containers can share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:  # Not Linux. Two laptops can share a name too, but hardly their files' numbers.
        return f"{socket.gethostname()} {Path(socket.__file__).stat().st_ino}"


def _has_died(holder: str) -> bool:
    computer, process, _ = holder.rsplit(" ", 2)
    if computer != _computer() or int(process) == os.getpid():
        return False
    import psutil

    try:
        return psutil.Process(int(process)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
