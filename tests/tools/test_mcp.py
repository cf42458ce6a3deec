import asyncio
import socket
import sys
from pathlib import Path

import psutil
import pytest
import uvicorn

from tests.tools.notes_server import build
from zadan.tools.mcp_servers import McpConnection
from zadan.values.errors import InvalidInput, ToolError
from zadan.values.settings import McpServer

SCRIPT = str(Path(__file__).with_name("notes_server.py"))


async def use(connection, name, **arguments):
    tools = {tool.spec.name: tool for tool in await connection.tools()}
    return (await tools[name].bind(arguments).run()).text


async def test_a_program_serves_tools_is_restarted_after_dying_and_ends_with_the_room(monkeypatch, capfd):
    monkeypatch.setenv("WHO", "真子")
    notes = McpConnection("notes", McpServer(command=sys.executable, args=(SCRIPT,), env={"OWNER": "${WHO}"}))

    asks_first = {tool.spec.name for tool in await notes.tools() if tool.traits.changes}
    await use(notes, "notes_add", text="牛乳")
    assert await use(notes, "notes_read") == "真子: ['牛乳']"
    assert asks_first == {"notes_add"}
    with pytest.raises(ToolError, match="text"):
        await use(notes, "notes_add")

    with pytest.raises(ToolError, match="went away"):
        await use(notes, "notes_crash")
    pid = int(await use(notes, "notes_pid"))

    await notes.close()
    assert not psutil.pid_exists(pid)
    assert "Starting up" not in capfd.readouterr().err


async def test_a_server_over_http_gets_its_headers():
    app, keys = build().streamable_http_app(), set()

    async def watched(scope, receive, send):
        if scope["type"] == "http":
            keys.add(dict(scope["headers"]).get(b"authorization"))
        await app(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(watched, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        notes = McpConnection("notes", McpServer(url=url, headers={"Authorization": "Bearer abc"}))

        assert await use(notes, "notes_add", text="milk") == "Saved."
        server.should_exit = True
        await serving
    with pytest.raises(ToolError, match="went away"):
        await use(notes, "notes_read")
    await notes.close()
    assert keys == {b"Bearer abc"}


async def test_a_server_that_fails_to_start_is_reported_in_its_own_words_and_then_left_alone(tmp_path):
    program = "open('starts', 'a').write('x'); exit('No token.')"
    notes = McpConnection("notes", McpServer(command=sys.executable, args=("-c", program), cwd=str(tmp_path)))

    for _ in range(2):
        with pytest.raises(ToolError, match=r"notes did not start .*No token"):
            await notes.tools()
    assert (tmp_path / "starts").read_text() == "x"


async def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(ToolError, match="no-such-program"):
        await McpConnection("notes", McpServer(command=str(tmp_path / "no-such-program"))).tools()


def test_a_server_needs_a_command_or_an_address():
    with pytest.raises(InvalidInput, match="`command` or a `url`"):
        McpConnection("notes", McpServer())


async def test_only_braces_name_a_variable_and_a_missing_one_is_named(monkeypatch):
    monkeypatch.setenv("SCRIPT", SCRIPT)
    monkeypatch.delenv("WHO", raising=False)

    def notes(owner):
        server = McpServer(command=sys.executable, args=("${SCRIPT}",), env={"OWNER": owner})
        return McpConnection("notes", server)

    working = notes("a$SCRIPT ${WHO:-nobody}")
    assert await use(working, "notes_read") == "a$SCRIPT nobody: []"
    await working.close()
    with pytest.raises(ToolError, match="WHO is not set"):
        await notes("${WHO}").tools()
