"""The kinds of answer that handlers give."""

from urllib.parse import quote

import msgspec
from starlette.responses import Response


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value, order="deterministic"), status, media_type="application/json")


def download(content: str | bytes, name: str, media_type: str) -> Response:
    """Offer a file to be saved, and never to be shown as part of this site."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, headers={"Content-Disposition": disposition}, media_type=media_type)


def picture(data: bytes, media_type: str) -> Response:
    """Serve a stored picture. An imported one may claim any type, so only plain pictures keep theirs."""
    is_plain = media_type in ("image/png", "image/jpeg", "image/webp", "image/gif", "image/avif")
    return Response(data, media_type=media_type if is_plain else "application/octet-stream")


def segment(name: str) -> str:
    """Write a name as one part of a path. Clients would drop "." and "..", and names ignore outer spaces."""
    return quote(f"{name} " if name in (".", "..") else name, safe="")
