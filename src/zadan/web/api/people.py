"""Accounts: the owner's list of people, each person's own account, and a room's guests."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict
from starlette.requests import Request
from starlette.responses import Response

from zadan.engine import acting
from zadan.features import own_data, people, sharing
from zadan.store import accounts
from zadan.values.accounts import Account, Token
from zadan.values.cast import checked_name
from zadan.values.errors import Forbidden
from zadan.web import responses
from zadan.web.endpoint import Endpoint
from zadan.web.registry import OpenRoom
from zadan.web.visit import Visit


class Named(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=200)]


class People(Struct):
    people: list[Account]
    grantable: list[str]


class Invitation(Struct):
    link: str
    days: int = people.INVITATION_DAYS


class Allowance(Struct, forbid_unknown_fields=True):
    rate: int | None = None
    budget: int | None = None
    grants: list[str] | None = None


class Own(Struct):
    account: Account | None  # None for the owner, who has no limits.
    tokens: list[Token]


class Secret(Struct):
    token: str  # It is shown only this once.


async def list_people(visit: Visit) -> People:
    """List the people who have been invited, and what they can be granted."""
    acting.require_owner()
    return People(await people.everyone(visit.site.database), await people.grantable(visit.settings))


async def invite(request: Request, visit: Visit, body: Named) -> Invitation:
    """Make a link that signs one browser in as this person. Inviting somebody again keeps their rooms."""
    acting.require_owner()
    code = await people.invite(visit.site.database, body.name)
    return Invitation(people.link(visit.site.public_url or str(request.base_url), code))


async def allow(visit: Visit, name: str, body: Allowance) -> Account:
    """Set a person's rate or budget, or replace their grants."""
    acting.require_owner()
    return await people.allow(visit.site.database, visit.settings, name, **asdict(body))


async def revoke(visit: Visit, name: str) -> Account:
    """Shut a person out, and keep what is theirs."""
    acting.require_owner()
    account = await people.revoke(visit.site.database, name)
    await visit.site.registry.streams.end_revoked(visit.site.database)
    return account


async def erase_person(visit: Visit, name: str) -> None:
    """Erase a person and all that is theirs, for good."""
    acting.require_owner()
    await people.erase(visit.site.database, name)


async def own_account(visit: Visit) -> Own:
    """Read your limits, what you have used today, and your tokens."""
    return Own(acting.account(), await visit.site.database.read(accounts.tokens_of, visit.person))


async def make_token(visit: Visit, body: Named) -> Secret:
    """Make an API token."""
    label = checked_name(body.name)
    return Secret(await visit.site.database.write(accounts.add_token, visit.person, "api", label))


async def remove_token(visit: Visit, token: int) -> None:
    """Revoke one of your tokens, or sign one of your browsers out."""
    await visit.site.database.write(accounts.remove_token, visit.person, token)
    await visit.site.registry.streams.end_revoked(visit.site.database)


async def export_own(visit: Visit) -> Response:
    """Export all that is yours as a zip file."""
    archive = await own_data.archive(visit.site.database, visit.settings)
    return responses.download(archive, "zadan.zip", "application/zip")


async def erase_own(visit: Visit) -> None:
    """Erase your account and all that is yours, for good."""
    if not (account := acting.account()):
        raise Forbidden("The server's owner has no account to erase. Erase rooms one by one.")
    await people.erase(visit.site.database, account.name)


async def add_guest(room: OpenRoom, body: Named) -> None:
    """Bring an invited person into your room. They see nothing from before."""
    await sharing.add_guest(room.room, body.name)


async def remove_guest(room: OpenRoom, name: str) -> None:
    """Show a guest out of your room. Their lines stay."""
    await sharing.remove_guest(room.room, name)


routes = [
    Endpoint("GET", "/api/people", list_people),
    Endpoint("POST", "/api/people", invite, status=201),
    Endpoint("PATCH", "/api/people/{name}", allow),
    Endpoint("DELETE", "/api/people/{name}", erase_person),
    Endpoint("POST", "/api/people/{name}/revoke", revoke),
    Endpoint("GET", "/api/me", own_account),
    Endpoint("DELETE", "/api/me", erase_own),
    Endpoint("GET", "/api/me/export", export_own),
    Endpoint("POST", "/api/me/tokens", make_token, status=201),
    Endpoint("DELETE", "/api/me/tokens/{token}", remove_token),
    Endpoint("POST", "/api/rooms/{room}/guests", add_guest),
    Endpoint("DELETE", "/api/rooms/{room}/guests/{name}", remove_guest),
]
