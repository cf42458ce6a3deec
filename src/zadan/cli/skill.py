"""`zadan skill`: run a prompt skill once, or list a directory of them."""

import sys
from collections.abc import Sequence
from contextlib import aclosing, closing
from typing import Any

import click

from zadan.cli.common import asynchronous, err, is_terminal, out, read_input, table
from zadan.cli.notices import Notices
from zadan.cli.options import model_options
from zadan.engine.skills.plan import Plan, plan
from zadan.features.skills import Answer, stream_skill
from zadan.formats.skills import Shelf
from zadan.values.errors import InvalidInput, ModelError


@click.command()
@click.argument("path", type=click.Path(readable=False))
@click.argument("name", required=False)
@click.option("--set", "pairs", multiple=True, metavar="NAME=VALUE", help="Give a variable its value.")
@model_options
def skill(path: str, name: str | None, pairs: Sequence[str], **options: Any) -> None:
    """Run a Semantic Kernel prompt skill. Standard input is its `input`.

    PATH is a skill's folder or YAML file. A directory of skills is listed, unless NAME picks one.
    """
    values, shelf = dict(map(_pair, pairs)), Shelf(path)
    may_list = shelf.is_directory and not (name or values)
    if may_list and len(shelf.skills) + len(shelf.broken) > 1:
        return _list(shelf)
    planned = plan(shelf, shelf.choose(name))
    if "input" in planned.inputs() and "input" not in values and (text := _piped()):
        values["input"] = text
    return _list(shelf) if may_list and not values else _run(planned, values, options)


def _piped() -> str:
    return read_input().rstrip("\n") if sys.stdin and not sys.stdin.isatty() else ""


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.strip()):
        raise InvalidInput(f"--set needs NAME=VALUE, not {text[:60]!r}. For example: --set language=Korean")
    return name.strip().removeprefix("$").lower(), value


def _list(shelf: Shelf) -> None:
    rows, problems = [("SKILL", "VARIABLES", "DESCRIPTION")], list(shelf.broken.values())
    for each in shelf.skills:
        try:
            inputs = each.inputs()
        except InvalidInput as error:
            inputs = each.declared
            problems.append(error)
        rows.append(
            (each.full_name, ", ".join(one.name for one in inputs.values())[:50], each.description[:80])
        )
    out(table(rows))
    for problem in problems:
        err(str(problem))
    err(f"Run one with: zadan skill {shelf.root} {shelf.skills[0].full_name}")


@asynchronous
async def _run(planned: Plan, values: dict[str, str], options: dict[str, Any]) -> None:
    with closing(Notices()) as notices:
        async with aclosing(stream_skill(planned, values, report=notices, **options)) as answer:
            await _print(answer)


async def _print(answer: Answer) -> None:
    last = "\n"
    try:
        async for piece in answer:
            if isinstance(piece, str):
                out(piece, end="")
                last = piece or last
            elif is_terminal(sys.stdout):
                err("\n[The connection broke. Starting again.]")
            else:  # What has gone down a pipe can't be taken back.
                raise ModelError("The connection broke in the middle of the answer. Run the skill again.")
    finally:
        if not last.endswith("\n"):
            out()
