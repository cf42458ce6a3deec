"""A card's portrait, and the small avatar that a room keeps of it."""

import base64
import io
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 25_000_000
AVATAR_SIZE = (256, 384)


def thumbnail(picture: bytes) -> str | None:
    """Return a small copy as a `data:` URL, or None for a damaged or huge picture."""
    image = _small_image(picture)
    return "data:image/webp;base64," + base64.b64encode(_saved(image, "WEBP")).decode() if image else None


def picture_in(url: str) -> bytes:
    """Return the picture in a `data:` URL. No other address is ever fetched."""
    head, _, encoded = url.partition(";base64,")
    try:
        return base64.b64decode(encoded) if head.startswith("data:") else b""
    except ValueError:
        return b""


def portrait(picture: bytes, kind: str = "PNG") -> bytes:
    """Convert a picture for export; without one, make a plain card."""
    from PIL import Image

    image = _small_image(picture) or Image.new("RGB", AVATAR_SIZE, "slategray")
    return _saved(image.convert("RGB") if kind == "JPEG" else image, kind)


def _small_image(picture: bytes) -> Image | None:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(picture), formats=("PNG", "JPEG", "WEBP", "GIF", "AVIF"))
        if image.width * image.height > MAX_PIXELS:
            return None
        image.thumbnail(AVATAR_SIZE)
        return image.convert("RGBA")
    except Exception:  # Pillow's decoders raise many kinds of error for a damaged file.
        return None


def _saved(image: Image, kind: str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return buffer.getvalue()
