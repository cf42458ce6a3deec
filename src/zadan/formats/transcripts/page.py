"""A transcript as one HTML page, which runs nothing and fetches nothing."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from zadan.formats.markdown import to_html
from zadan.formats.transcripts.portable import PICTURE_TYPES, is_inline_picture
from zadan.formats.transcripts.writing import Outgoing, call, remarks
from zadan.values.cast import Character

_HUES = {
    "blue": "#3b76d6",
    "magenta": "#b850b0",
    "green": "#2f9455",
    "yellow": "#b9830f",
    "cyan": "#14919b",
    "red": "#d1504a",
}


def write_page(room: Outgoing) -> Iterator[str]:
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    characters = room.setup.cast.characters
    return pages.get_template("page.html").generate(
        room=room,
        cast=room.setup.cast,
        seats={character.id: number for number, character in enumerate(characters)},
        colors=[_color(character, number) for number, character in enumerate(characters)],
        portraits=[each.avatar if is_inline_picture(each.avatar or "") else None for each in characters],
        initials={each.id: _initial(each) for each in characters},
        picture_types=PICTURE_TYPES,
        base64=lambda data: base64.b64encode(data).decode(),
        to_html=to_html,
        remarks=remarks,
        call=call,
    )


def _color(character: Character, seat: int) -> str:
    color = character.color or ""
    if re.fullmatch("#[0-9a-fA-F]{6}", color):
        return color
    return _HUES.get(color.removeprefix("bright_"), list(_HUES.values())[seat % len(_HUES)])


def _initial(character: Character) -> str:
    avatar = character.avatar or ""
    if is_inline_picture(avatar):
        return ""
    return avatar if 0 < len(avatar) <= 16 else character.name[0]
