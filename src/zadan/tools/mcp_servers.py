"""The tools of an MCP server that the user declared."""

import asyncio
import os
import re
import tempfile
import time
from collections.abc import Mapping
from contextlib import AsyncExitStack
from functools import partial
from typing import IO, Any, TextIO, cast

import httpx2
import mcp
import msgspec
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from zadan.tools.functions import tool_name
from zadan.tools.running import describe, in_thread
from zadan.values.errors import InvalidInput, ToolError
from zadan.values.settings import McpServer
from zadan.values.tools import Job, Tool, ToolOutput, ToolSpec, Traits

SECONDS = 60  # To start, which may include a download, and then for each call.
RETRY_SECONDS = 60  # A server that failed to start doesn't hold up every reply.


class McpConnection:
    """Connects when first needed, and again after the server has died."""

    def __init__(self, name: str, server: McpServer) -> None:
        if bool(server.command) == bool(server.url):
            raise InvalidInput(f"The MCP server {name} needs a `command` or a `url`. Give it exactly one.")
        self._name, self._server = name, server
        self._tools: tuple[Tool, ...] = ()
        self._holder: asyncio.Task[None] | None = None
        self._client: asyncio.Future[mcp.Client | ToolError]
        self._retry_at = 0.0

    async def tools(self) -> tuple[Tool, ...]:
        if not self._tools:
            await self._connect()
        return self._tools

    async def close(self) -> None:
        if holder := self._holder:
            self._holder = None
            holder.cancel()
            await asyncio.wait([holder])

    async def _connect(self) -> mcp.Client:
        if (self._holder is None or self._holder.done()) and time.monotonic() >= self._retry_at:
            self._client = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(self._client))
        if isinstance(client := await asyncio.shield(self._client), ToolError):
            raise client
        return client

    async def _hold(self, opened: asyncio.Future[mcp.Client | ToolError]) -> None:
        """Keep the connection open. The library needs one task to both enter and leave it."""
        with tempfile.TemporaryFile() as log:  # The server's standard error would garble the chat.
            try:
                async with asyncio.timeout(SECONDS) as limit, AsyncExitStack() as stack:
                    client = await stack.enter_async_context(mcp.Client(await self._transport(stack, log)))
                    self._tools = await self._list(client)
                    limit.reschedule(None)
                    opened.set_result(client)
                    await asyncio.Event().wait()
            except (Exception, asyncio.CancelledError) as error:
                if not opened.done():
                    why = f"{describe(error)} {_last_line(log)}".strip()
                    failure = f"The MCP server {self._name} did not start ({why}). Check it in your settings."
                    opened.set_result(ToolError(failure))
                    self._retry_at = time.monotonic() + RETRY_SECONDS

    async def _transport(self, stack: AsyncExitStack, log: IO[bytes]) -> Any:
        server = self._server
        if server.command:
            program = mcp.StdioServerParameters(
                command=server.command,
                args=[*map(_expand, server.args)],
                env=_expanded(server.env),
                cwd=server.cwd,
            )
            return stdio_client(program, errlog=cast(TextIO, log))
        http = await in_thread(partial(httpx2.AsyncClient, headers=_expanded(server.headers), timeout=None))
        return streamable_http_client(
            _expand(str(server.url)), http_client=await stack.enter_async_context(http)
        )

    async def _list(self, client: mcp.Client) -> tuple[Tool, ...]:
        page = await client.list_tools()
        listed = list(page.tools)
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            listed += page.tools
        return tuple(map(self._tool, listed))

    def _tool(self, listed: mcp.Tool) -> Tool:
        # The server's name goes first, so that consent for one tool never covers another's namesake.
        spec = ToolSpec(
            tool_name(f"{self._name}_{listed.name}"), listed.description or "", listed.input_schema
        )
        only_reads = listed.annotations and listed.annotations.read_only_hint
        traits = Traits(changes=not only_reads, seconds=SECONDS)
        return Tool(spec, lambda arguments: Job(partial(self._call, listed.name, arguments)), traits)

    async def _call(self, name: str, arguments: dict[str, Any]) -> ToolOutput:
        client = await self._connect()
        try:
            result = await client.call_tool(name, arguments)
        except (ConnectionClosedError, SessionNotFoundError) as error:
            await self.close()
            raise ToolError(f"The MCP server {self._name} went away. The next call reconnects.") from error
        text = "\n".join(map(_text, result.content))
        if not text and result.structured_content is not None:
            text = msgspec.json.encode(result.structured_content).decode()
        if result.is_error:
            raise ToolError(text)
        return ToolOutput(text)


def _text(block: Any) -> str:
    block = getattr(block, "resource", block)
    return str(getattr(block, "text", None) or getattr(block, "uri", None) or f"[{block.type} left out]")


def _expanded(values: Mapping[str, str]) -> dict[str, str]:
    return {name: _expand(value) for name, value in values.items()}


def _expand(text: str) -> str:
    """Fill in `${NAME}` and `${NAME:-default}`, as other clients do. Any other `$` may be part of a key."""

    def value(found: re.Match[str]) -> str:
        name, default = found.groups()
        if name not in os.environ and default is None:
            raise InvalidInput(f"the variable {name} is not set")
        return os.environ.get(name) or default or ""

    return re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", value, text)


def _last_line(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - 300))
    return log.read().decode(errors="replace").strip().rpartition("\n")[2]
