"""`zadan say`: one round, for scripts."""

from typing import Any

import click

from zadan.cli.common import asynchronous, input_text, read_input
from zadan.cli.options import ROOM, open_room, picture_option, read_pictures, room_options
from zadan.cli.view import JsonView, best_view
from zadan.engine import openings


def _text(ctx: click.Context, param: click.Parameter, text: str) -> str:
    if ctx.resilient_parsing:
        return text
    if text == "-":
        return read_input().removesuffix("\n")
    # In an ASCII locale, Python hands over other bytes undecoded.
    return input_text(text.encode(errors="surrogateescape"), "TEXT")


@click.command(context_settings={"ignore_unknown_options": True})  # TEXT may start with a minus.
@click.argument("name", metavar="ROOM", type=ROOM)
@click.argument("text", callback=_text)
@click.option("--whisper", metavar="NAME", help="Only this character hears it.")
@click.option("--json", "as_json", is_flag=True, help="Print each finished reply as a line of JSON.")
@picture_option
@room_options
@asynchronous
async def say(
    name: str, text: str, whisper: str | None, as_json: bool, pictures: tuple[str, ...], **options: Any
) -> None:
    """Say TEXT in ROOM and print the replies. The room is created if need be.

    If TEXT is -, it is read from standard input.
    """
    opening = openings.saying(text, to=whisper, pictures=await read_pictures(pictures))
    view = JsonView() if as_json else best_view()
    options["debug"] = options["debug"] and view.debug
    room = open_room(name, **options)
    async with view.showing(room, needing=whisper):
        if await view.attend(room, room.play(opening)) is None:
            raise click.Abort
