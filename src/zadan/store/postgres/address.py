"""Reaching a server, and saying what went wrong without giving its password away."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from zadan.store.database import Unreachable
from zadan.values.errors import InvalidInput, StoreError

RETRY_SECONDS = 0.1

# Without these, a server that vanishes is waited for until the system gives up, which takes hours.
_DEFAULTS = {
    "application_name": "zadan",
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
_LOST = ("08", "57P", "25P03")  # The codes of a connection that ended.


class Address:
    def __init__(self, url: str) -> None:
        given = _parsed(url)
        port = f":{given['port']}" if "port" in given else ""
        self.location = f"postgresql://{given.get('host', '')}{port}/{given.get('dbname', '')}"
        self._parameters: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "UTF8"}
        self._failed, self._failure = float("-inf"), ""

    def connect(self) -> psycopg.Connection[Any]:
        if time.monotonic() < self._failed + RETRY_SECONDS:  # Or each job in the queue would wait it out.
            raise psycopg.OperationalError(self._failure)
        try:
            return psycopg.connect(autocommit=True, cursor_factory=psycopg.RawCursor, **self._parameters)
        except psycopg.OperationalError as error:
            self._failed, self._failure = time.monotonic(), str(error)
            raise

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            # Only the first line: the details can quote a row.
            cause = (error.diag.message_primary or str(error)).partition("\n")[0].rstrip(".")
            code = error.sqlstate
            if code.startswith(_LOST) if code else isinstance(error, psycopg.OperationalError):
                remedy = "Check that it is running and that its address is right, then try again."
                raise Unreachable(f"Can't reach the database {self.location}: {cause}. {remedy}") from None
            remedy = "What was saved before is safe. If this lasts, see the database's own log."
            raise StoreError(f"Can't use the database {self.location}: {cause}. {remedy}") from None


def _parsed(url: str) -> dict[str, Any]:
    try:
        given: dict[str, Any] = conninfo_to_dict(url)
    except psycopg.Error, UnicodeError:  # Its message quotes the address.
        given = {"port": "unknown"}
    # A password with a bare @ or / spills into the parts after it, which messages show.
    has_spilt = "@" in given.get("host", "") + given.get("dbname", "")
    if has_spilt or not re.fullmatch(r"[0-9,]*", given.get("port", "")):
        raise InvalidInput(
            "The database's address can't be read. Write it as postgresql://user:password@host:5432/name, "
            "with %40 for @, %2F for / and %25 for % in the password."
        )
    return given
