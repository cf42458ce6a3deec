"""The `zadan` command. A subcommand's module is imported only when that subcommand runs."""

import gc
import importlib
import io
import os
import sys
from typing import TYPE_CHECKING

import click

from zadan.cli.common import err
from zadan.values.errors import ZadanError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# By name: the module of this package that defines it, and its line in `zadan --help`.
COMMANDS = {
    "chat": ("chat", "Chat in a room. Plain `zadan` does this too."),
    "say": ("say", "Say one line and print the replies."),
    "serve": ("serve", "Chat in the browser, or from any OpenAI client."),
    "people": ("people", "Invite people to your server, and set what they may use."),
    "rooms": ("rooms", "List your rooms."),
    "log": ("transfer", "Print a room's transcript."),
    "search": ("rooms", "Find old messages in every room."),
    "prompt": ("prompt", "Show what a character is sent."),
    "rm": ("rooms", "Erase rooms for good."),
    "cast": ("cast", "List the built-in casts, start your own, or export a card."),
    "import": ("transfer", "Bring in a chat from zadan, SillyTavern or ChatGPT."),
    "export": ("transfer", "Write a whole room to one file."),
    "words": ("words", "Review or export the words that you are learning."),
    "transcribe": ("voice", "Print what is said in an audio file."),
    "speak": ("voice", "Save a room's last message as a WAV file."),
    "skill": ("skill", "Run a prompt template once."),
    "models": ("models", "List providers, or one provider's models."),
    "db": ("db", "Back up the database, or copy it to or from PostgreSQL."),
    "doctor": ("doctor", "Check the settings, keys, models and database."),
}
INTERRUPTED = 130
_OWN_OPTIONS = ("-h", "--help", "--version")


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        members = vars(importlib.import_module(f"zadan.cli.{COMMANDS[cmd_name][0]}")).values()
        return next(each for each in members if isinstance(each, click.Command) and each.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        has_chat_option = bool(args) and args[0].startswith("-") and args[0] not in _OWN_OPTIONS
        is_for_chat = has_chat_option or not (args or ctx.resilient_parsing)
        return super().parse_args(ctx, ["chat", *args] if is_for_chat else args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem[str]]:
        from click.shell_completion import CompletionItem

        if incomplete.startswith("-") and (chat := self.get_command(ctx, "chat")):
            return chat.shell_complete(ctx, incomplete)
        return [
            CompletionItem(name, help=COMMANDS[name][1]) for name in COMMANDS if name.startswith(incomplete)
        ]


@click.group(
    cls=LazyGroup,
    # Stand-ins, by which click suggests the nearest name for a misspelt one.
    commands=[click.Command(name) for name in COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="zadan", message="zadan %(version)s")
def zadan() -> None:
    """A group chat with AI characters who know each other, answer each other, remember and use tools.

    With no command, zadan reopens your last room, or starts one. It takes the options of `zadan chat`.
    """


def main() -> None:
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    status = run(sys.argv[1:])
    gc.freeze()  # Spares the interpreter a last collection on its way out.
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    if "_ZADAN_COMPLETE" in os.environ:
        importlib.import_module("zadan.cli.completion")  # It teaches click about bash.
    try:
        status = zadan.main(arguments, prog_name="zadan", standalone_mode=False)
        return status if isinstance(status, int) else 0
    except click.ClickException as error:
        error.show(shown := io.StringIO())
        err(shown.getvalue().rstrip())
        return error.exit_code
    except click.Abort:
        return INTERRUPTED
    except ZadanError as error:
        err(str(error))
        return 1
