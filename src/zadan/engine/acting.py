"""Who is acting. A server sets it for each request, and tasks inherit it. Otherwise it is the owner."""

import time
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager
from contextvars import ContextVar, copy_context
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions.tokens import count_tokens
from zadan.store.database import Database
from zadan.store.rooms import Snapshot
from zadan.values.accounts import Account
from zadan.values.cast import GUEST, OWNER, Cast, Person
from zadan.values.errors import Forbidden, ModelError, NotFound
from zadan.values.model import Chunk, Finish, Model, Request
from zadan.values.settings import Settings

INSTALMENT_TOKENS = 500  # A long answer is charged as it comes, or many at once would pass any budget.


class Invited(Struct, frozen=True):
    account: Account
    ledger: Database  # Where the account is, which a room in memory is not.


_invited: ContextVar[Invited | None] = ContextVar("invited", default=None)


@contextmanager
def acting_as(invited: Invited | None) -> Iterator[None]:
    before = _invited.set(invited)
    try:
        yield
    finally:
        _invited.reset(before)


def carried[**P, T](work: Callable[P, T]) -> Callable[P, T]:
    """Let `work` know who is acting though it runs on the store's thread."""
    return partial(copy_context().run, work)


def account() -> Account | None:
    """Give None for the owner, who has no limits."""
    return invited.account if (invited := _invited.get()) else None


def actor() -> str:
    return own.id if (own := account()) else OWNER


def seat(room: Snapshot) -> str:
    """Give the actor's id inside a room. Its host is always OWNER there, so a room can change hands."""
    return OWNER if actor() == room.owner else GUEST + actor()


def person_in(room: Snapshot) -> Person:
    wanted = seat(room)
    if wanted == OWNER:
        return room.setup.cast.user
    if guest := next((each for each in room.setup.cast.guests if each.id == wanted), None):
        return guest
    raise NotFound("You are no longer in this room. Ask its host to add you again.")


def require_host(room: Snapshot) -> None:
    if seat(room) != OWNER:
        raise Forbidden(f"Only this room's host, {room.setup.cast.user.name}, can do that.")


def require_owner() -> None:
    if account():
        raise Forbidden("Only this server's owner can do that.")


def is_granted(grant: str) -> bool:
    return (own := account()) is None or grant in own.grants


def require_free_choice_of_model() -> None:
    if account():
        raise Forbidden("Your invitation is to this server's own model. Only its owner can choose another.")


def own_settings(settings: Settings) -> Settings:
    """Take the owner's profile out of the settings, for anybody else."""
    if own := account():
        coach = "off" if settings.coach_model == "off" else None
        return replace(settings, user=Person(own.name), native=None, coach_model=coach)
    return settings


def permitted(cast: Cast) -> Cast:
    """Drop the models that a cast asks for, unless the actor may choose models."""
    return (
        replace(cast, characters=[replace(each, model=None) for each in cast.characters])
        if account()
        else cast
    )


def require_tokens() -> None:
    if own := account():
        from zadan.store import accounts

        accounts.require_tokens(own, time.time())


async def spend_on(text: str) -> None:
    """Count words that are spoken or heard as a model's tokens are counted."""
    if invited := _invited.get():
        from zadan.store import accounts

        await invited.ledger.write(accounts.reserve, invited.account.id, count_tokens(text))


def stream(model: Model, request: Request) -> AsyncGenerator[Chunk]:
    """Ask a model, at the actor's expense."""
    return _metered(invited, model, request) if (invited := _invited.get()) else model.stream(request)


async def _metered(invited: Invited, model: Model, request: Request) -> AsyncGenerator[Chunk]:
    from zadan.store import accounts

    person, reserved = invited.account.id, request.prompt.tokens
    await invited.ledger.write(accounts.reserve, person, reserved)
    said, owed, used = [], 0, None
    try:
        async with aclosing(model.stream(request)) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, str):
                    said.append(chunk)
                    if (owed := owed + count_tokens(chunk)) >= INSTALMENT_TOKENS:
                        await invited.ledger.write(accounts.reserve, person, owed)
                        reserved, owed = reserved + owed, 0
                elif isinstance(chunk, Finish) and chunk.usage:
                    used = chunk.usage.input + chunk.usage.output
                yield chunk
    except ModelError:
        used = used if said else 0
        raise
    finally:  # A stream that is cut off still costs what it has given.
        cost = request.prompt.tokens + count_tokens("".join(said)) if used is None else used
        await invited.ledger.write(accounts.settle, person, cost - reserved)
