import pytest

from tests.support.postgres import BOTH, location_of
from zadan import Character, Room


@pytest.fixture
def cast():
    return [
        Character("Mirel", "A calm harbour pilot."),
        Character("Tobin", "Mirel's rash brother, a cook."),
        Character("Oda"),
    ]


@pytest.fixture(params=BOTH)
def db(request, tmp_path):
    """Where a new database is. A test of SQLite's own file narrows this with `indirect=True`."""
    return location_of(request.param, tmp_path / "chat.db")


@pytest.fixture
def open_room(db, cast):
    """Open the same stored room as often as a test likes, and close each at the end."""
    opened = []

    def open_room(model, name="quay", cast=cast, **options):
        opened.append(Room(name, cast, model=model, db=db, **options))
        return opened[-1]

    yield open_room
    for room in opened:
        room.close(0)
