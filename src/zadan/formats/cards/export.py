"""Writing a character as a card. One that came from a card keeps every field that it came with."""

import zlib
from pathlib import PurePosixPath
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from zadan.formats.archives import stays_inside
from zadan.formats.cards.books import write_book
from zadan.formats.cards.containers import EMBEDDED, portrait_uri, write_charx, write_png
from zadan.formats.cards.pictures import picture_in, portrait
from zadan.formats.cards.schema import Own, body, standard_fields
from zadan.values.cast import Character
from zadan.values.errors import InvalidInput

CardFormat = Literal["json", "png", "charx"]
Json = dict[str, Any]

_V2 = {"spec": "chara_card_v2", "spec_version": "2.0"}
_V3 = {"spec": "chara_card_v3", "spec_version": "3.0"}
_TEXTS = "description personality scenario first_mes mes_example creator_notes system_prompt"
_REQUIRED: Json = {
    **dict.fromkeys([*_TEXTS.split(), "post_history_instructions", "creator", "character_version"], ""),
    **{name: [] for name in ("alternate_greetings", "group_only_greetings", "tags")},
    "extensions": {},
}
_PICTURE_KINDS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".webp": "WEBP",
    ".gif": "GIF",
    ".avif": "AVIF",
}


def export_card(character: Character, format: CardFormat) -> bytes:
    """Return the card's file. It never holds the character's secret, model or tools."""
    card, picture = _card(character), picture_in(character.avatar or "")
    if format == "json":
        return _encoded(card)
    if format == "png":
        older = {"chara": _encoded(card | _V2), "ccv3": _encoded(card)}
        return write_png(portrait(picture), older if _is_v3(card) else {"chara": _encoded(card)})
    if format == "charx":
        return _charx(card if _is_v3(card) else _as_v3(card), picture)
    raise InvalidInput(f"{format!r} is not a card format. Use json, png or charx.")


def with_original(character: Character, original: Json) -> Character:
    """Attach the card, with a checksum of each part, by which an export tells what was edited since."""
    checksums = {name: _checksum(part) for name, part in _parts(character).items()}
    return replace(character, card={"original": original, "checksums": checksums})


def _parts(character: Character) -> dict[str, Json]:
    """Return the card fields that each editable part of a character becomes."""
    first, *alternates = character.greetings or [""]
    emoji = None if (character.avatar or "").startswith("data:") else character.avatar
    own = msgspec.to_builtins(Own(tuple(character.aliases), character.age, character.color, emoji))
    return {
        "name": {"name": character.name},
        "persona": {"description": character.persona, "personality": "", "mes_example": ""},
        "greetings": {"first_mes": first, "alternate_greetings": alternates, "group_only_greetings": []},
        "instructions": {
            "system_prompt": character.instructions,
            "post_history_instructions": "",
            "extensions": {"depth_prompt": None},
        },
        "own": {"extensions": {"zadan": own or None}},
    }


def _card(character: Character) -> Json:
    original, checksums = ((character.card or {}).get(key) for key in ("original", "checksums"))
    if not (isinstance(original, dict) and isinstance(checksums, dict)):
        original, checksums = ({"character_book": write_book(character.lore)} if character.lore else {}), {}
    edits = [part for name, part in _parts(character).items() if _checksum(part) != checksums.get(name)]
    if not edits:
        return original
    card = _as_v3(original)
    for edit in edits:
        extensions = card["data"]["extensions"] | edit.get("extensions", {})
        card["data"] |= edit | {"extensions": {name: it for name, it in extensions.items() if it is not None}}
    return card


def _is_v3(card: Json) -> bool:
    return card.get("spec") == _V3["spec"]


def _as_v3(card: Json) -> Json:
    data = _REQUIRED | standard_fields(card)
    data["extensions"] = data["extensions"] if isinstance(data["extensions"], dict) else {}
    # SillyTavern repeats the V1 fields outside `data`, where they would go stale.
    outer = {} if body(card) is card else {name: value for name, value in card.items() if name not in data}
    return outer | _V3 | {"data": data}


def _charx(card: Json, picture: bytes) -> bytes:
    if not picture:
        return write_charx({"card.json": _encoded(card)})
    uri = portrait_uri(card)
    path = uri.removeprefix(EMBEDDED)
    kind = _PICTURE_KINDS.get(PurePosixPath(path).suffix.lower())
    if not (kind and uri.startswith(EMBEDDED) and stays_inside(path)):
        path, kind = "assets/icon/images/main.png", "PNG"
        icon = {"type": "icon", "name": "main", "uri": EMBEDDED + path, "ext": "png"}
        assets = body(card).get("assets")
        others = [each for each in assets if not _is_main_icon(each)] if isinstance(assets, list) else []
        card = card | {"data": body(card) | {"assets": [icon, *others]}}
    return write_charx({"card.json": _encoded(card), path: portrait(picture, kind)})


def _is_main_icon(asset: Any) -> bool:
    return isinstance(asset, dict) and (asset.get("type"), asset.get("name")) == ("icon", "main")


def _checksum(part: Json) -> int:
    return zlib.crc32(msgspec.json.encode(part))


def _encoded(card: Json) -> bytes:
    return msgspec.json.format(msgspec.json.encode(card))
