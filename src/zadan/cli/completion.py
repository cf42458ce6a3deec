"""What Tab offers in a shell. Nothing here reaches the network or creates a file."""

import asyncio
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

import click
from click.shell_completion import BashComplete, CompletionItem, add_completion_class, split_arg_string

from zadan.cli.common import printable
from zadan.settings import load_settings
from zadan.values.errors import ZadanError

type Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem[str]]]


def _completer(names: Callable[[click.Context], Iterable[str]], *, or_file: bool = False) -> Completer:
    def complete(ctx: click.Context, param: click.Parameter, start: str) -> list[CompletionItem[str]]:
        found = []
        with suppress(ZadanError):
            found = [CompletionItem(name) for name in map(printable, names(ctx)) if name.startswith(start)]
        return [CompletionItem(start, type="file")] if or_file and not found else found

    return complete


def _rooms(ctx: click.Context) -> list[str]:
    from zadan.features.library import list_rooms, open_database
    from zadan.folders import missing_database

    async def names() -> list[str]:
        async with open_database(where) as database:
            return [room.name for room in await list_rooms(database)]

    where = ctx.params.get("db") or load_settings().db
    return [] if missing_database(where) else asyncio.run(names())


def _casts(ctx: click.Context) -> Iterable[str]:
    from zadan.formats.casts import BUILT_IN

    return BUILT_IN


def _models(ctx: click.Context) -> Iterable[str]:
    from zadan.models import providers
    from zadan.models.local import installed

    settings = load_settings()
    suggested = (each.suggested or f"{each.name}:" for each in providers(settings))
    return dict.fromkeys(filter(None, [settings.model, "local:default", *installed(), *suggested]))


def _providers(ctx: click.Context) -> Iterable[str]:
    from zadan.models import providers

    return (each.name for each in providers(load_settings()))


rooms, models, providers = map(_completer, (_rooms, _models, _providers))
casts = _completer(_casts, or_file=True)


@add_completion_class
class _Bash(BashComplete):
    """Bash cuts a word at each colon, which every model's name has, and quotes nothing that it inserts."""

    def get_completion_args(self) -> tuple[list[str], str]:
        words = split_arg_string(os.environ["COMP_WORDS"])
        *before, last = [*words, ""][1 : int(os.environ["COMP_CWORD"]) + 1]
        *args, start = re.sub("\0?:\0?(?!-)", ":", "\0".join([*before, last])).split("\0")
        self._kept = start.rfind(":") + 1
        return args, start

    def format_completion(self, item: CompletionItem[str]) -> str:
        # Doubled, as click's script reads each line without -r.
        quoted = re.sub(
            r"[^\w./:+-]", lambda found: "\\\\" + found[0].replace("\\", "\\\\"), item.value[self._kept :]
        )
        return f"{item.type},{quoted}"
