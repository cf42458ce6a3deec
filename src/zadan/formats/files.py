"""These now live in `zadan.files`."""

from zadan.files import MEGABYTE, decode, read_bytes

__all__ = ["MEGABYTE", "decode", "read_bytes"]
