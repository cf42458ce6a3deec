"""The reference pages name all that a user can type."""

import re
from pathlib import Path

import click
import pytest
from msgspec.structs import fields

from zadan import cli
from zadan.commands import COMMANDS
from zadan.formats.casts import cast_file
from zadan.values.settings import Endpoint, McpServer, Settings
from zadan.values.speech import SpeechSettings


def command_line(group=cli.zadan, prefix="zadan"):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield f"{prefix} {name}"
        yield from (each.opts[0] for each in command.params if isinstance(each, click.Option))
        if isinstance(command, click.Group):
            yield from command_line(command, f"{prefix} {name}")


def keys(*tables):
    return [field.encode_name for table in tables for field in fields(table)]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("terminal.md", command_line),
        ("terminal.md", lambda: [f"/{command.name}" for command in COMMANDS]),
        ("settings.md", lambda: keys(Settings, Endpoint, McpServer, SpeechSettings)),
        ("casts.md", lambda: keys(cast_file._File, cast_file._Character, cast_file._User)),
    ],
)
def test_a_page_names_everything(page, names):
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    assert [name for name in names() if not re.search(rf"`\[*{name}(?![\w-])", text)] == []
