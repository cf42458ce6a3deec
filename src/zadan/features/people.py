"""Inviting people to a server, setting what they may use, and letting them go."""

import asyncio
from collections.abc import Iterable
from typing import TypedDict, Unpack, get_args

from msgspec.structs import replace

from zadan.engine.editing import erase_traces
from zadan.features.sharing import withdraw
from zadan.store import accounts, leases, rooms
from zadan.store.database import Database, Sql
from zadan.values.accounts import CASTS, FREE_TOOLS, MOST, VOICE, Account, TokenKind
from zadan.values.cast import checked_name, fold
from zadan.values.errors import InvalidInput, NotFound
from zadan.values.settings import Settings

INVITATION_DAYS = 7
RETRY_SECONDS = 0.2

_ROLES = ("user", "assistant", "system")


class Allowance(TypedDict, total=False):
    """What is left out, or None, stays as it is."""

    rate: int | None
    budget: int | None
    grants: Iterable[str] | None


async def everyone(database: Database) -> list[Account]:
    return await database.read(accounts.listing)


async def named(database: Database, name: str) -> Account:
    return await database.read(accounts.named, name)


def checked_person(name: str) -> str:
    name = checked_name(" ".join(name.split()))
    if not name.isprintable() or set(fold(name)) & set(":()[]@") or fold(name) in _ROLES:
        raise InvalidInput(f"{name!r} could pass for somebody else in a chat. Use the person's plain name.")
    return name


def link(home: str, code: str) -> str:
    return f"{home.rstrip('/')}/?invitation={code}"


async def invite(database: Database, name: str, days: float = INVITATION_DAYS) -> str:
    """Give a code that lets one browser in, once. Inviting somebody again keeps their rooms."""
    name = checked_person(name)

    def add(sql: Sql) -> str:
        account = accounts.lock(sql, accounts.ensure(sql, name).id)
        if account.standing == "revoked":
            accounts.save(sql, replace(account, standing="invited"))
        accounts.remove_tokens(sql, account.id, "invitation")
        return accounts.add_token(sql, account.id, "invitation", seconds=days * accounts.DAY)

    return await database.write(add)


async def invitee(database: Database, code: str) -> Account | None:
    return await database.read(accounts.holder, code, "invitation")


async def join(database: Database, code: str) -> str:
    """Use an invitation up, and give a token for the browser."""

    def redeem(sql: Sql) -> str:
        if invited := accounts.holder(sql, code, "invitation"):
            account = accounts.lock(sql, invited.id)
            if accounts.holder(sql, code, "invitation"):  # Somebody else may have had the lock first.
                accounts.remove_tokens(sql, account.id, "invitation")
                accounts.save(sql, replace(account, standing="active"))
                return accounts.add_token(sql, account.id, "browser")
        raise NotFound("That invitation has been used or has run out. Ask for a new one.")

    return await database.write(redeem)


async def grantable(settings: Settings) -> list[str]:
    return await asyncio.to_thread(_grantable, settings)


def _grantable(settings: Settings) -> list[str]:
    from zadan.engine.tooling.built_in import REACH

    return list(
        dict.fromkeys(
            [CASTS, VOICE, *sorted(REACH.keys() - FREE_TOOLS), *settings.tools, *settings.mcp_servers]
        )
    )


async def allow(database: Database, settings: Settings, name: str, **wanted: Unpack[Allowance]) -> Account:
    """Set a person's limits, or replace their grants."""
    numbers = {key: number for key in ("rate", "budget") if isinstance(number := wanted.get(key), int)}
    if not all(0 <= number <= MOST for number in numbers.values()):
        raise InvalidInput(f"A rate or a budget is a number from 0 to {MOST:,}.")
    grants = None if (given := wanted.get("grants")) is None else frozenset(given)
    choices = await grantable(settings)

    def change(sql: Sql) -> Account:
        account = accounts.lock(sql, accounts.named(sql, name).id)
        if unknown := sorted((grants or set()) - {*choices, *account.grants}):
            raise InvalidInput(f"{unknown[0][:60]!r} can't be granted. Choose from {', '.join(choices)}.")
        account = replace(account, grants=account.grants if grants is None else grants, **numbers)
        accounts.save(sql, account)
        return account

    return await database.write(change)


async def revoke(database: Database, name: str) -> Account:
    """Shut a person out. What is theirs is kept, in case they are invited again."""

    def shut_out(sql: Sql) -> Account:
        account = replace(accounts.lock(sql, accounts.named(sql, name).id), standing="revoked")
        accounts.save(sql, account)
        accounts.remove_tokens(sql, account.id, *get_args(TokenKind))
        return account

    return await database.write(shut_out)


async def erase(database: Database, name: str) -> None:
    """Erase a person's account, rooms and words, and what they said in other people's rooms."""
    person = (await revoke(database, name)).id

    def delete(sql: Sql) -> list[int]:
        joined, own = rooms.ever_joined(sql, person), rooms.owned(sql, person)
        for room in joined:
            withdraw(sql, rooms.lock(sql, room), person)
        for room in own:
            rooms.delete(sql, room)
        accounts.delete(sql, person)
        return [*joined, *own]

    while True:
        try:
            return await erase_traces(database, *await database.write(delete))
        except leases.Busy:
            await asyncio.sleep(RETRY_SECONDS)
