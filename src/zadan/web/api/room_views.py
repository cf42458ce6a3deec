"""Rooms and their members as clients see them."""

import zlib
from datetime import datetime

from msgspec import Struct

from zadan.engine import acting
from zadan.values.cast import Character
from zadan.values.room import Setup
from zadan.web.api.model_names import shown_name
from zadan.web.registry import OpenRoom
from zadan.web.responses import segment


class Face(Struct, kw_only=True):
    id: str
    name: str
    color: str | None
    emoji: str | None
    picture: str | None  # An address.


class Member(Face, kw_only=True):
    aliases: list[str]
    persona: str
    muted: bool
    away: bool
    roaming: bool


class Human(Struct):
    id: str
    name: str


class RoomView(Struct, kw_only=True):
    name: str
    title: str
    scene: str
    language: str | None
    model: str
    memory: str
    user: Human  # You.
    people: list[Human]  # The host, and then any guests.
    characters: list[Member]
    notes: list[str]


class RoomRow(Struct, kw_only=True):
    name: str
    characters: list[Face]
    length: int
    updated: datetime
    last: str  # The start of the newest line.


def face_of(character: Character, room: str | None = None) -> Face:
    """A picture is linked to where it has a room, and given whole where it has none."""
    avatar = character.avatar or ""
    picture = avatar if avatar.startswith("data:") else None
    if picture and room:
        version = zlib.crc32(picture.encode())
        picture = f"/api/rooms/{segment(room)}/characters/{segment(character.id)}/avatar?v={version}"
    emoji = None if picture else character.avatar
    return Face(id=character.id, name=character.name, color=character.color, emoji=emoji, picture=picture)


def room_view(room: OpenRoom) -> RoomView:
    name, setup = room.room.name, room.setup
    cast, user = setup.cast, acting.person_in(room.state.snapshot)
    return RoomView(
        name=name,
        title=cast.title,
        scene=cast.scene,
        language=cast.language,
        model=shown_name(setup.model or ""),
        memory=setup.memory or cast.memory or room.state.settings.memory or "auto",
        user=Human(user.id, user.name),
        people=[Human(each.id, each.name) for each in cast.people],
        characters=[_member(name, setup, character) for character in cast.characters],
        notes=[note.text for note in setup.notes],
    )


def _member(room: str, setup: Setup, character: Character) -> Member:
    face = face_of(character, room)
    return Member(
        **{name: getattr(face, name) for name in Face.__struct_fields__},
        aliases=list(character.aliases),
        persona=character.persona,
        muted=character.id in setup.muted,
        away=character.id in setup.away,
        roaming=character.id in setup.roaming,
    )
