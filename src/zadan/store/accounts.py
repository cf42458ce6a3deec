"""Accounts, their tokens, and what each has used. Times are the database's, so all servers agree."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import msgspec

from zadan.store.database import Sql, marks
from zadan.values.accounts import USUAL_BUDGET, USUAL_RATE, Account, Token, TokenKind
from zadan.values.cast import OWNER, fold
from zadan.values.errors import InvalidInput, NotFound, OverLimit

DAY = 86_400
MOST_TOKENS = 50

_FOR_EVER = 1e12
_COLUMNS = f"id, name, standing, grants, rate, budget, CASE WHEN epoch() < day + {DAY} THEN spent ELSE 0 END"


def listing(sql: Sql) -> list[Account]:
    return _select(sql, "id != ? ORDER BY folded", OWNER)


def get(sql: Sql, person: str) -> Account:
    return _select(sql, "id = ?", person)[0]


def named(sql: Sql, name: str) -> Account:
    if found := _select(sql, "folded = ? AND id != ?", fold(" ".join(name.replace("\0", "").split())), OWNER):
        return found[0]
    raise NotFound(f"Nobody called {name[:100]!r} has been invited. Check the spelling.")


def ensure(sql: Sql, name: str) -> Account:
    """Give the account of that name, which is made if there is none."""
    sql.execute(
        "INSERT INTO accounts (id, name, folded, rate, budget) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        (f"@{secrets.token_hex(8)}", name, fold(name), USUAL_RATE, USUAL_BUDGET),
    )
    return named(sql, name)


def save(sql: Sql, account: Account) -> None:
    grants = msgspec.json.encode(account.grants, order="deterministic").decode()
    sql.execute(
        "UPDATE accounts SET standing = ?, grants = ?, rate = ?, budget = ? WHERE id = ?",
        (account.standing, grants, account.rate, account.budget, account.id),
    )


def lock(sql: Sql, person: str) -> Account:
    if not sql.execute("UPDATE accounts SET rate = rate WHERE id = ? RETURNING id", (person,)):
        raise NotFound("That account has been erased.")
    return get(sql, person)


def delete(sql: Sql, person: str) -> None:
    for table in ("cards", "practised", "help"):
        sql.execute(f"DELETE FROM {table} WHERE person = ?", (person,))
    sql.execute("DELETE FROM accounts WHERE id = ?", (person,))


def digest(secret: str) -> str:
    """A secret is 256 random bits, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add_token(sql: Sql, person: str, kind: TokenKind, label: str = "", seconds: float = _FOR_EVER) -> str:
    """Make a token, and give its secret, which is stored nowhere."""
    if lock(sql, person).standing == "revoked":
        raise NotFound("That account has been revoked.")
    if kind == "api" and len(tokens_of(sql, person)) >= MOST_TOKENS:
        raise InvalidInput(f"You have {MOST_TOKENS} tokens, which is the limit. Revoke one first.")
    secret = f"zadan-{secrets.token_urlsafe(32)}"
    sql.execute(
        "INSERT INTO tokens (person, digest, kind, label, created, expires)"
        " VALUES (?, ?, ?, ?, epoch(), epoch() + ?)",
        (person, digest(secret), kind, label, seconds),
    )
    return secret


def holder(sql: Sql, secret: str, *kinds: TokenKind) -> Account | None:
    tokens = f"SELECT person FROM tokens WHERE digest = ? AND expires > epoch() AND kind IN ({marks(kinds)})"
    return next(iter(_select(sql, f"id IN ({tokens})", digest(secret), *kinds)), None)


def still_valid(sql: Sql, digests: Collection[str]) -> set[str]:
    query = f"SELECT digest FROM tokens WHERE digest IN ({marks(digests)})"
    return {each for (each,) in sql.execute(query, list(digests))}


def tokens_of(sql: Sql, person: str) -> list[Token]:
    query = (
        "SELECT id, kind, label, created FROM tokens WHERE person = ? AND kind != 'invitation' ORDER BY id"
    )
    rows = sql.execute(query, (person,))
    return [Token(number, kind, label, datetime.fromtimestamp(at, UTC)) for number, kind, label, at in rows]


def remove_token(sql: Sql, person: str, number: int) -> None:
    query = "DELETE FROM tokens WHERE person = ? AND id = ? RETURNING id"
    if not (0 < number < 2**63 and sql.execute(query, (person, number))):
        raise NotFound(f"You have no token {number}. List them to see their numbers.")


def remove_tokens(sql: Sql, person: str, *kinds: TokenKind) -> None:
    sql.execute(f"DELETE FROM tokens WHERE person = ? AND kind IN ({marks(kinds)})", (person, *kinds))


def count_request(sql: Sql, account: Account) -> None:
    """A minute starts with the first request after the last one ended."""
    rows = sql.execute(
        "UPDATE accounts SET requests = CASE WHEN epoch() < minute + 60 THEN requests + 1 ELSE 1 END,"
        " minute = CASE WHEN epoch() < minute + 60 THEN minute ELSE epoch() END"
        " WHERE id = ? RETURNING requests, minute + 60 - epoch()",
        (account.id,),
    )
    for requests, wait in rows:
        if requests > account.rate:
            raise OverLimit(f"You are over your limit of {account.rate:,} requests a minute.", wait)


def reserve(sql: Sql, person: str, tokens: int) -> None:
    """Count a prompt before it is sent, so that requests made at once can't all spend the same tokens."""
    account = lock(sql, person)
    [(now,)] = sql.execute("SELECT epoch()")
    if account.standing == "revoked":
        raise NotFound("That account has been revoked.")
    require_tokens(account, now)
    query = "UPDATE accounts SET day = ?, spent = ? WHERE id = ?"
    sql.execute(query, (now - now % DAY, account.spent + tokens, person))


def settle(sql: Sql, person: str, tokens: int) -> None:
    """Correct what was reserved."""
    query = "UPDATE accounts SET spent = CASE WHEN spent + ? > 0 THEN spent + ? ELSE 0 END WHERE id = ?"
    sql.execute(query, (tokens, tokens, person))


def require_tokens(account: Account, now: float) -> None:
    if account.spent >= account.budget:
        raise OverLimit(f"You have used today's budget of {account.budget:,} tokens.", DAY - now % DAY)


def _select(sql: Sql, condition: str, *parameters: Any) -> list[Account]:
    rows = sql.execute(f"SELECT {_COLUMNS} FROM accounts WHERE {condition}", parameters)
    return [
        Account(
            id=person,
            name=name,
            standing=standing,
            grants=frozenset(msgspec.json.decode(grants)),
            rate=rate,
            budget=budget,
            spent=spent,
        )
        for person, name, standing, grants, rate, budget, spent in rows
    ]
