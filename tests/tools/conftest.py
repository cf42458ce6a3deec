import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.support.server import ModelServer
from zadan import AsyncRoom, Character


@pytest.fixture
async def site():
    """Start a loopback web server from `{path: handler or response arguments}`. It records its `visits`."""
    servers = []

    async def start(pages):
        async def answer(request):
            await request.read()
            server.visits.append(request)
            page = pages[request.path]
            return await page(request) if callable(page) else web.Response(**page)

        app = web.Application()
        app.router.add_route("*", "/{path:.*}", answer)
        server = TestServer(app)
        server.visits = []
        await server.start_server()
        server.url = str(server.make_url("")).rstrip("/")
        servers.append(server)
        return server

    yield start
    for server in servers:
        await server.close()


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
async def room_with(server, tmp_path):
    """Open the room, in which Mirel has these tools and the model answers from `script`."""
    rooms = []

    def open_room(script, *tools, cast=None, **options):
        server.script = script
        server.requests.clear()
        cast = cast or [Character("Mirel", "A librarian.", tools=tools)]
        rooms.append(
            AsyncRoom("study", cast, **{"model": "openai:test", "db": tmp_path / "chat.db"} | options)
        )
        return rooms[-1]

    yield open_room
    for room in rooms:
        await room.close()


@pytest.fixture
def results(server):
    """Give the tool results in the newest request."""
    return lambda: [
        each["content"] for each in server.requests[-1].body["messages"] if each["role"] == "tool"
    ]


@pytest.fixture
def calendar(tmp_path):
    path = tmp_path / "mine.ics"
    path.write_bytes(b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//test//EN\r\nEND:VCALENDAR\r\n")
    return path
