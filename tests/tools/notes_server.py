"""A real MCP server. Run as a script, it speaks over standard input and output."""

import os
import sys

from mcp.server import MCPServer
from mcp_types import ToolAnnotations

READS = ToolAnnotations(read_only_hint=True)


def build():
    server, notes = MCPServer("notes", log_level="CRITICAL"), []

    @server.tool()
    def add(text: str) -> str:
        """Save a note."""
        notes.append(text)
        return "Saved."

    @server.tool(annotations=READS)
    def read() -> str:
        return f"{os.environ.get('OWNER')}: {notes}"

    @server.tool(annotations=READS)
    def pid() -> int:
        return os.getpid()

    @server.tool(annotations=READS)
    def crash() -> str:
        os._exit(1)

    return server


if __name__ == "__main__":
    print("Starting up.", file=sys.stderr)
    build().run()
