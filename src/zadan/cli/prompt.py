"""`zadan prompt`: what a character is sent."""

from typing import Any

import click

from zadan.cli.common import asynchronous, out
from zadan.cli.options import ROOM, open_room, room_options
from zadan.cli.view import View
from zadan.commands.wording import prompt_text


@click.command()
@click.argument("room_name", metavar="ROOM", type=ROOM)
@click.argument("name")
@click.argument("text", required=False)
@room_options
@asynchronous
async def prompt(room_name: str, name: str, text: str | None, **options: Any) -> None:
    """Show what NAME would be sent if you now said TEXT, with tokens by section. No model is called."""
    has_cast = bool(options["casts"]) or options["system"] is not None
    room = open_room(room_name, create=has_cast, remember=False, **options)
    async with View().showing(room, needing=name):
        out(prompt_text(await room.prompt(name, text)))
