"""Where a calendar's bytes come from: a file, or a subscription whose address is a secret."""

import re
import time
from pathlib import Path
from urllib.parse import quote, urlsplit

from zadan.files import MEGABYTE, decode, read_bytes
from zadan.values.errors import InvalidInput

MAX_BYTES = 50 * MEGABYTE
FETCH_SECONDS = 15.0
FRESH_SECONDS = 300.0


def check(source: str) -> None:
    """Raise `InvalidInput` if this can't be a calendar. No event is parsed, and nothing is fetched."""
    opened = open_source(source, 1)
    if isinstance(opened, File):
        calendar_text(opened.read(), opened.path)
    else:
        opened.address()


def calendar_text(data: bytes, name: object) -> str:
    """The text with its folded lines joined. An empty file is an empty calendar."""
    # A fold may fall inside a character, so it is undone before decoding.
    text = decode(re.sub(rb"(?:\r?\n|\r)[ \t]", b"", data), name)
    text = "\n".join(line.rstrip() for line in re.split("[\r\n]", text)).strip()
    if text and text[:15].upper() != "BEGIN:VCALENDAR":
        raise InvalidInput(f"{name} is not an iCalendar (.ics) file. Export the calendar in that format.")
    if text and text[-13:].upper() != "END:VCALENDAR":
        raise InvalidInput(f"{name} is cut short: it does not end with END:VCALENDAR. Export it again.")
    return text


class File:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.name

    def read(self) -> bytes:
        return read_bytes(self.path.expanduser(), MAX_BYTES)


class Subscription:
    def __init__(self, url: str, name: str) -> None:
        self.name = name
        self._url = url
        self._data = b""
        self._stale_at = float("-inf")

    def address(self) -> str:
        url = re.sub("(?i)^webcals?:", "https:", self._url)
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or parts.username:
            raise InvalidInput("A calendar's address must be an http, https or webcal URL without a login.")
        return parts._replace(path=quote(parts.path, "%/:@!$&'()*+,;=")).geturl()

    def read(self) -> bytes:
        if time.monotonic() >= self._stale_at:
            self._data = self._fetch()
            self._stale_at = time.monotonic() + FRESH_SECONDS
        return self._data

    def _fetch(self) -> bytes:
        from http.client import HTTPException
        from urllib.error import HTTPError

        # The library's own messages can quote the address, so none is passed on or chained.
        try:
            return self._download()
        except HTTPError as error:
            cause = f"the server answered {error.code}"
            error.close()
        except TimeoutError:
            cause = "it took too long"
        except OSError, HTTPException, ValueError:
            cause = "the connection failed"
        raise InvalidInput(f"Can't fetch {self.name}: {cause}. Check its address, or try again later.")

    def _download(self) -> bytes:
        from urllib.request import Request, urlopen

        deadline = time.monotonic() + FETCH_SECONDS
        data = bytearray()
        with urlopen(
            Request(self.address(), headers={"User-Agent": "zadan"}), timeout=FETCH_SECONDS
        ) as reply:
            while chunk := reply.read1(MEGABYTE):
                data += chunk
                if len(data) > MAX_BYTES:
                    raise InvalidInput(f"{self.name} is over the limit of {MAX_BYTES // MEGABYTE} MB.")
                if time.monotonic() > deadline:
                    raise TimeoutError
        if not data.strip():
            raise InvalidInput(f"The server sent nothing for {self.name}. Check its address.")
        return bytes(data)


def open_source(source: str, number: int) -> File | Subscription:
    if "://" in source:
        return Subscription(source.strip(), f"calendar {number} (a subscription)")
    return File(Path(source))
