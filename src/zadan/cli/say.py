"""`zadan say`: one round, for scripts."""

import re
from typing import Any

import click

from zadan.cli.common import asynchronous, input_text, read_input
from zadan.cli.options import ROOM, open_room, picture_option, read_pictures, room_options
from zadan.cli.view import JsonView, best_view
from zadan.engine import openings

_DASHED_TEXT = re.compile(r"(?!--?[A-Za-z]\S*\Z|--[\w-]+=)-.", re.DOTALL)


def _text(ctx: click.Context, param: click.Parameter, text: str) -> str:
    if ctx.resilient_parsing:
        return text
    if text == "-":
        return read_input().removesuffix("\n")
    # In an ASCII locale, Python hands over other bytes undecoded.
    return input_text(text.encode(errors="surrogateescape"), "TEXT")


class _Say(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let TEXT start with a minus, as in "-5 degrees" or "- milk", unless it looks like an option."""
        options = (each for each in self.params if isinstance(each, click.Option) and not each.is_flag)
        takes_value = {name for option in options for name in option.opts}
        for index, word in enumerate(args if "--" not in args else ()):
            if _DASHED_TEXT.match(word) and index and args[index - 1] not in takes_value:
                return super().parse_args(ctx, [*args[:index], *args[index + 1 :], "--", word])
        return super().parse_args(ctx, args)


@click.command(cls=_Say)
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
