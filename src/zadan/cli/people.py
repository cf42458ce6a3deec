"""`zadan people`: inviting people to a server, and setting what they may use."""

import sys
from collections.abc import Sequence

import click

from zadan.cli.common import asynchronous, err, out, printable, table
from zadan.cli.options import db_option, existing_database
from zadan.features import people as accounts
from zadan.features.library import open_database
from zadan.settings import load_settings
from zadan.values.accounts import MOST, Account

NUMBER = click.IntRange(0, MOST)


@click.group(invoke_without_command=True)
@db_option
@click.pass_context
def people(context: click.Context, db: str | None) -> None:
    """Invite people to `zadan serve`. With no command, list them."""
    if context.invoked_subcommand is None:
        _list(db)
    else:
        context.default_map = {context.invoked_subcommand: {"db": db}}


@asynchronous
async def _list(db: str | None) -> None:
    async with existing_database(db) as database:
        everyone = await accounts.everyone(database)
    if everyone:
        out(_table(everyone))
    else:
        err("Nobody has been invited. `zadan people invite NAME` prints a link for them.")


@people.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option(
    "--public-url", envvar="ZADAN_PUBLIC_URL", help="Where they reach the server. Also ZADAN_PUBLIC_URL."
)
@db_option
@asynchronous
async def invite(names: Sequence[str], public_url: str | None, db: str | None) -> None:
    """Print a link for each person. It signs one browser in, once."""
    from zadan.web.operations.front import checked_public_url

    home = checked_public_url(public_url or "http://127.0.0.1:8787")
    names = [accounts.checked_person(name) for name in names]
    async with open_database(db) as database:
        out(table([(name, accounts.link(home, await accounts.invite(database, name))) for name in names]))
    advice = "" if public_url else " For other computers, give the server's address with --public-url."
    err(f"A link works once, within {accounts.INVITATION_DAYS} days.{advice}")


@people.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--rate", type=NUMBER, metavar="N", help="Requests a minute.")
@click.option("--budget", type=NUMBER, metavar="N", help="Tokens a day.")
@click.option(
    "--grant",
    "grants",
    multiple=True,
    metavar="WHAT",
    help="casts, voice, a tool or an MCP server. These replace earlier grants; `none` leaves none.",
)
@db_option
@asynchronous
async def allow(
    names: Sequence[str], rate: int | None, budget: int | None, grants: Sequence[str], db: str | None
) -> None:
    """Set people's limits, and what of yours they may use."""
    settings, granted = load_settings(), set(grants) - {"none"} if grants else None
    async with existing_database(db) as database:
        for name in names:  # A misspelt name must not leave the others half changed.
            await accounts.named(database, name)
        changed = [
            await accounts.allow(database, settings, name, rate=rate, budget=budget, grants=granted)
            for name in names
        ]
    out(_table(changed))


@people.command()
@click.argument("name")
@db_option
@asynchronous
async def revoke(name: str, db: str | None) -> None:
    """Shut a person out. Their rooms are kept, in case you invite them again."""
    async with existing_database(db) as database:
        out(f"Revoked {(await accounts.revoke(database, name)).name}.")


@people.command()
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, help="Don't ask first. When piped, it never asks.")
@db_option
def erase(name: str, yes: bool, db: str | None) -> None:
    """Erase a person and all that is theirs, for good."""
    should_ask = not yes and sys.stdin.isatty() and sys.stdout.isatty()
    if not should_ask or click.confirm(printable(f"Erase {name}, with their rooms and words, for good?")):
        _erase(name, db)


@asynchronous
async def _erase(name: str, db: str | None) -> None:
    async with existing_database(db) as database:
        await accounts.erase(database, name)
    out(f"Erased {name}.")


def _table(everyone: Sequence[Account]) -> str:
    rows = [
        (
            each.name,
            each.standing,
            f"{each.spent:,} of {each.budget:,} tokens today",
            f"{each.rate:,} requests a minute",
            ", ".join(sorted(each.grants)),
        )
        for each in everyone
    ]
    return table(rows)
