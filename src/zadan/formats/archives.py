"""What makes a stranger's zip safe to read. Nothing is ever unpacked to the disk."""

from collections.abc import Iterable
from pathlib import PureWindowsPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from zadan.values.errors import InvalidInput


def stays_inside(member: str) -> bool:
    path = PureWindowsPath(member)  # It takes both kinds of slash, and drives.
    return not path.anchor and ".." not in path.parts


def check_paths(archive: ZipFile, file: str) -> None:
    if outside := next((name for name in archive.namelist() if not stays_inside(name)), None):
        raise InvalidInput(f"{file} names a path outside itself, {outside[:80]!r}. Don't use this file.")


def check_packing(members: Iterable[ZipInfo], file: str) -> None:
    # `zipfile` can bound what deflate expands to, but not bzip2 or LZMA.
    if any(each.flag_bits & 1 or each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in members):
        raise InvalidInput(f"{file} is encrypted or unusually packed. Pack it again as an ordinary zip.")
