import pytest

from zadan import Character, Room


@pytest.fixture
def cast():
    return [
        Character("Mirel", "A calm harbour pilot."),
        Character("Tobin", "Mirel's rash brother, a cook."),
        Character("Oda"),
    ]


@pytest.fixture
def open_room(tmp_path, cast):
    """Open the same stored room as often as a test likes, and close each at the end."""
    opened = []

    def open_room(model, name="quay", cast=cast, **options):
        opened.append(Room(name, cast, model=model, db=tmp_path / "chat.db", **options))
        return opened[-1]

    yield open_room
    for room in opened:
        room.close(0)
