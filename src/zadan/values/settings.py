"""What the user declares for themselves, and a stranger's cast never can."""

from msgspec import Struct, field

from zadan.values.cast import Person
from zadan.values.speech import SpeechSettings


class _Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Endpoint(_Table, frozen=True):
    """A model server. Its name becomes a provider: `NAME:model`."""

    base_url: str
    key_variable: str | None = None  # The environment variable that holds its key.
    api: str = "chat"  # Or "responses", "anthropic", "completions".
    window: int | None = None


class McpServer(Struct, frozen=True, kw_only=True):
    """A program to start, or an address, in the shape that other MCP clients use."""

    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, str] = {}
    disabled: bool = False


class Settings(_Table, frozen=True):
    model: str | None = None
    db: str | None = None
    context: int | None = None
    memory: str | None = None
    timezone: str | None = None
    user: Person | None = None  # Used with a cast that does not describe the person.
    native: str | None = None  # The person's own language, for explanations in practice.
    coach_model: str | None = None
    threads: int | None = None  # For the embedded model.
    endpoints: dict[str, Endpoint] = {}
    calendars: tuple[str, ...] = ()
    tools: dict[str, str] = {}  # A name that casts may use, and its `file.py:function`.
    allow: tuple[str, ...] = ()  # Tools that run without asking.
    search: str | None = None  # "tavily", "brave", or the address of a SearXNG instance.
    speech: SpeechSettings = field(default_factory=SpeechSettings)
    mcp_servers: dict[str, McpServer] = field(name="mcpServers", default_factory=dict)
