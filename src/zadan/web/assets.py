"""The page's scripts, styles and icons. Each is read and compressed once."""

import gzip
import hashlib
import posixpath
import re
from functools import cache
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

STATIC = Path(__file__).with_name("static")

# Not from `mimetypes`: Windows may have another type on record, and modules need theirs.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {file.relative_to(STATIC).as_posix(): file for file in STATIC.rglob("*") if file.suffix in _TYPES}
_IMPORT = re.compile(r'^import (?:[^"]* from )?"([^"]+)";', re.MULTILINE)


async def static_file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _FILES:
        raise HTTPException(404)
    content, compressed, tag = _prepared(name)
    # Kept, but checked, so that an upgrade shows at once.
    headers = {"Cache-Control": "no-cache", "ETag": tag, "Vary": "Accept-Encoding"}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        content, headers["Content-Encoding"] = compressed, "gzip"
    return Response(content, headers=headers, media_type=_TYPES[_FILES[name].suffix])


@cache
def modules_for(*scripts: str) -> list[str]:
    """List what these scripts import at once, so that a browser needn't find it out level by level."""
    found = list(scripts)
    for name in found:  # It grows as it is read.
        for target in _IMPORT.findall(_FILES[name].read_text("utf-8")):
            if (module := posixpath.normpath(f"{name}/../{target}")) not in found:
                found.append(module)
    return found


@cache
def _prepared(name: str) -> tuple[bytes, bytes, str]:
    content = _FILES[name].read_bytes()
    return content, gzip.compress(content), f'W/"{hashlib.sha256(content).hexdigest()[:16]}"'
