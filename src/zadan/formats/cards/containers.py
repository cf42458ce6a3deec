"""The PNG and the CHARX archive that a card travels in."""

import base64
import io
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from zadan.files import MEGABYTE, decode
from zadan.formats.archives import check_packing, check_paths
from zadan.formats.cards.pictures import picture_in, thumbnail
from zadan.formats.cards.schema import Card, body, read_card_or_book
from zadan.formats.json_text import MAX_SIZE, parse_json
from zadan.values.errors import InvalidInput

MAX_MEMBERS = 10_000
MAX_CHUNKS = 200_000
EMBEDDED = "embeded://"  # The specification spells it so.

_PNG = b"\x89PNG\r\n\x1a\n"
_END_CHUNK_SIZE = 12


def unpack_card(data: bytes, file: str, report: Callable[[str], None]) -> Card:
    if data.startswith(_PNG):
        card, picture = _card(_text_in_png(data, file), file), data
    elif data.startswith(b"PK") or zipfile.is_zipfile(io.BytesIO(data)):  # It may follow a JPEG.
        card, picture = _read_charx(data, file)
    else:
        raise InvalidInput(f"{file} is a picture with no card in it. Use the card's PNG, JSON or CHARX file.")
    return with_portrait(card, picture, report)


def with_portrait(card: Card, picture: bytes, report: Callable[[str], None]) -> Card:
    picture = picture or picture_in(portrait_uri(card.original))
    avatar = thumbnail(picture) if picture else None
    if picture and not avatar:
        report(f"{card.file}: its picture is damaged or too large, so the character has no avatar.")
    return replace(card, avatar=avatar)


def portrait_uri(original: dict[str, Any]) -> str:
    assets = body(original).get("assets")
    tables = [each for each in assets if isinstance(each, dict)] if isinstance(assets, list) else []
    icons = [each for each in tables if each.get("type") == "icon"]
    return str(min(icons, key=lambda icon: icon.get("name") != "main", default={}).get("uri", ""))


def write_png(picture: bytes, cards: dict[str, bytes]) -> bytes:
    chunks = [b"tEXt" + keyword.encode() + b"\0" + base64.b64encode(card) for keyword, card in cards.items()]
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return picture[:-_END_CHUNK_SIZE] + b"".join(framed) + picture[-_END_CHUNK_SIZE:]


def write_charx(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def _card(text: bytes, file: str) -> Card:
    name = f"the card in {file}"
    card = read_card_or_book(parse_json(decode(text, name), name), file)
    if not isinstance(card, Card):
        raise InvalidInput(f"{file} holds a lorebook, not a character. Export the lorebook as JSON.")
    return card


def _text_in_png(data: bytes, file: str) -> bytes:
    texts = dict(_card_chunks(data))
    if encoded := texts.get(b"ccv3") or texts.get(b"chara"):
        with suppress(ValueError):
            return base64.b64decode(encoded + b"==")
        raise InvalidInput(f"The card in {file} is damaged. Download or export it again.")
    raise InvalidInput(
        f"{file} is a picture with no card in it, or is cut short. "
        "Chat apps and editors strip cards: use the original file."
    )


def _card_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    # Pillow would have to decode every pixel to reach a chunk that follows them.
    start = len(_PNG)
    for _ in range(MAX_CHUNKS):
        size, kind = int.from_bytes(data[start : start + 4]), data[start + 4 : start + 8]
        end = start + 8 + size
        if end > len(data):
            return
        if kind == b"tEXt":
            keyword, _, text = data[start + 8 : end].partition(b"\0")
            yield keyword.lower(), text
        start = end + 4


def _read_charx(data: bytes, file: str) -> tuple[Card, bytes]:
    if data.count(b"PK\x01\x02") > MAX_MEMBERS:  # Counted before `zipfile` builds an object for each.
        raise InvalidInput(f"{file} holds more than {MAX_MEMBERS:,} files. Export it with fewer assets.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read_archive(archive, file)
    except zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, ValueError, OverflowError:
        raise InvalidInput(f"{file} is damaged or encrypted. Download or export it again.") from None


def _read_archive(archive: zipfile.ZipFile, file: str) -> tuple[Card, bytes]:
    names = archive.namelist()
    check_paths(archive, file)
    if "card.json" not in names:
        raise InvalidInput(f"{file} is an archive with no card.json at its top. Use a CHARX card.")
    card = _card(_member(archive, "card.json", file), file)
    portrait = portrait_uri(card.original).removeprefix(EMBEDDED)
    return card, _member(archive, portrait, file) if portrait in names else b""


def _member(archive: zipfile.ZipFile, name: str, file: str) -> bytes:
    member = archive.getinfo(name)
    check_packing([member], file)
    if member.file_size > MAX_SIZE:
        limit = MAX_SIZE // MEGABYTE
        raise InvalidInput(f"{name[:80]!r} in {file} expands to more than {limit} MB. Use a smaller card.")
    with archive.open(member) as stream:
        return stream.read(member.file_size)
