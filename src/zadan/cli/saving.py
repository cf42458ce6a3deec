"""Writing a file that the person named."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from zadan.values.errors import InvalidInput

TRANSCRIPT_ENDINGS = {".txt": "text", ".md": "md", ".markdown": "md", ".html": "html", ".htm": "html"}


@contextmanager
def saving(path: Path, *, replace: bool = False, private: bool = False) -> Iterator[IO[bytes]]:
    """Open a new file, or `replace` an old one. Only its owner may read a new one that is `private`."""
    mode = 0o600 if private else 0o666
    try:
        with open(path, "wb" if replace else "xb", opener=lambda name, how: os.open(name, how, mode)) as file:
            yield file
    except OSError as error:
        raise InvalidInput(f"Can't write {path}: {error.strerror}. Choose another name.") from error
