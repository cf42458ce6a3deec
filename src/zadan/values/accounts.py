"""The people whom a server's owner has invited."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

USUAL_RATE = 300
USUAL_BUDGET = 500_000
MOST = 10**12

CASTS, VOICE = "casts", "voice"
"""Grants that are not tools: the casts that the server was started with, and its speech models."""

FREE_TOOLS = frozenset(["calculator"])

TokenKind = Literal["invitation", "browser", "api"]


class Account(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    standing: Literal["invited", "active", "revoked"]
    grants: frozenset[str]
    rate: int  # Requests a minute.
    budget: int  # Tokens a day, sent and received. A day ends at midnight UTC.
    spent: int  # Today.


class Token(Struct, frozen=True):
    """What is known of a token once it has been handed over."""

    id: int
    kind: TokenKind
    label: str
    created: datetime
