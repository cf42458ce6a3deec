"""The owner's token, and telling who sent a request."""

import hmac
import os
import secrets
import tempfile
from pathlib import Path

from msgspec import Struct
from starlette.requests import HTTPConnection
from starlette.responses import Response

from zadan.folders import data_folder
from zadan.store import accounts
from zadan.values.accounts import Account
from zadan.values.cast import OWNER
from zadan.values.errors import InvalidInput, ZadanError
from zadan.web.site import Site

COOKIE_SECONDS = 365 * 24 * 3600
PERSONS_COOKIE = "zadan-person"


def owners_token() -> str:
    """Give ZADAN_TOKEN, or else a token that is made once and kept, so that browsers stay signed in."""
    if token := os.environ.get("ZADAN_TOKEN", "").strip():
        if not (token.isascii() and token.isprintable()):
            raise InvalidInput("ZADAN_TOKEN can't be sent in a header. Use only ASCII letters and signs.")
        return token
    file = data_folder() / "token"
    try:
        return (file.exists() and file.read_text("ascii", "ignore").strip()) or _new_token(file)
    except OSError as error:
        raise ZadanError(f"Can't keep the token in {file}: {error.strerror}. Set ZADAN_TOKEN.") from error


def _new_token(file: Path) -> str:
    token = secrets.token_urlsafe(24)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as private:
        private.write(token)
    Path(private.name).replace(file)
    return token


class Caller(Struct, frozen=True):
    account: Account | None = None  # None for the owner.
    digest: str | None = None  # Of their token, if it is one that can be revoked.


async def identify(site: Site, request: HTTPConnection) -> Caller | None:
    """Give None for a stranger."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return await holder_of(site, token.strip())
    name, value = _cookie(site.token)
    if _same(request.cookies.get(name, ""), value):
        return Caller()
    return await holder_of(site, request.cookies.get(PERSONS_COOKIE, ""))


async def holder_of(site: Site, token: str) -> Caller | None:
    if is_owners(site, token):
        return Caller()
    if token and (account := await site.database.read(accounts.holder, token, "browser", "api")):
        return Caller(None if account.id == OWNER else account, accounts.digest(token))
    return None


def is_owners(site: Site, token: str) -> bool:
    return _same(token, site.token)


def sign_in(response: Response, site: Site, token: str, *, secure: bool) -> None:
    """A browser is whoever last signed in with it."""
    name, value = _cookie(site.token)
    if not is_owners(site, token):
        response.delete_cookie(name, httponly=True, secure=secure)
        name, value = PERSONS_COOKIE, token
    response.set_cookie(name, value, COOKIE_SECONDS, httponly=True, samesite="lax", secure=secure)


def _cookie(token: str) -> tuple[str, str]:
    """Cookies ignore ports, so each token gets a name of its own, and the token itself stays out of it."""
    name, value = (hmac.new(token.encode(), part, "sha256").hexdigest() for part in (b"name", b"value"))
    return f"zadan-{name[:8]}", value


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
