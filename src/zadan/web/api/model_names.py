"""Models' names as they cross HTTP, where they never hold a path on the server."""

import asyncio
from pathlib import Path

from zadan.engine import acting
from zadan.formats.casts.checks import checked_model
from zadan.models.local import installed
from zadan.values.errors import InvalidInput
from zadan.web.visit import Visit

EMBEDDED = "local:default"


def shown_name(spec: str) -> str:
    provider, _, name = spec.partition(":")
    return f"local:{Path(name).name}" if provider == "local" and Path(name).is_absolute() else spec


def servers_choice(visit: Visit) -> str:
    """Give the model of a new room that asks for none."""
    model = visit.model
    return model if isinstance(model, str) else model.spec


async def chosen_model(visit: Visit, name: str, current: str | None = None) -> str:
    """Turn a name from a client into a spec. A file is allowed only if the server already offers it."""

    def resolve() -> str:
        others = [] if acting.account() else [EMBEDDED, *installed()]
        offered = filter(None, [current, servers_choice(visit), *others])
        return next((spec for spec in offered if shown_name(spec) == name.strip()), None) or _public(name)

    return await asyncio.to_thread(resolve)


def _public(name: str) -> str:
    acting.require_free_choice_of_model()
    try:
        return checked_model(name, None)
    except InvalidInput:
        raise InvalidInput(
            f"{name[:80]!r} can't be chosen here. Write provider:name, or local: and a Hugging Face "
            "repository. For a file, start the server with --model."
        ) from None
