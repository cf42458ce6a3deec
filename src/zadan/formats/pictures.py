"""A picture that the person shows, made small enough to send and rid of where and when it was taken."""

import io
import warnings
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from zadan.files import MEGABYTE, check_size, read_bytes
from zadan.values.cast import MAX_NAME_LENGTH
from zadan.values.errors import InvalidInput
from zadan.values.messages import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_FILE_SIZE = 30 * MEGABYTE
MAX_PIXELS = 50_000_000
LONGEST_SIDE = 1568  # Models shrink anything larger themselves.
MOST_LOSSLESS_BYTES = MEGABYTE

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF", "BMP")


def read_picture(path: str | Path) -> Picture:
    """Read a file as a picture to show with a line."""
    return picture_from_bytes(Path(path).name, read_bytes(Path(path), MAX_FILE_SIZE))


def picture_from_bytes(name: str, data: bytes) -> Picture:
    """Check a file's contents, whatever its name claims. This is slow work for an event loop."""
    name = "".join(filter(str.isprintable, PureWindowsPath(name).name))[-MAX_NAME_LENGTH:] or "picture"
    check_size(data, MAX_FILE_SIZE, name)
    image, is_photo = _pixels(name, data)
    if not is_photo and len(lossless := _encoded(image, "PNG")) <= MOST_LOSSLESS_BYTES:
        return Picture(name, "image/png", lossless)
    return Picture(name, "image/jpeg", _encoded(image, "JPEG"))


def _pixels(name: str, data: bytes) -> tuple[Image, bool]:
    """Give a new image that has only the pixels, upright and on white, and say if it was a JPEG."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
            is_photo = image.format in ("JPEG", "MPO")
            image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))  # A JPEG can be decoded at a smaller size.
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            upright = _with_alpha(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise InvalidInput(f"{name} has over {MAX_PIXELS // 10**6} million pixels. Shrink it.") from None
    except Exception as error:  # Pillow's decoders raise many kinds of error for a damaged file.
        raise InvalidInput(f"{name} is damaged, or not a picture. Use {', '.join(_FORMATS)}.") from error
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    bare = Image.new("RGB", upright.size, "white")
    bare.paste(upright, mask=upright)
    return bare, is_photo


def _with_alpha(image: Image) -> Image:
    # Converting 16-bit grey directly would clip nearly all of it to white.
    return (image.point(lambda level: level / 256) if image.mode == "I;16" else image).convert("RGBA")


def _encoded(image: Image, format: str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format, quality=88)
    return buffer.getvalue()
