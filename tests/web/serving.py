"""A real zadan server on loopback, in a thread of its own."""

import asyncio
import io
import json
import threading
from contextlib import contextmanager

import httpx2
from PIL import Image

from zadan.web.app import create_server, listen, open_site

TOKEN = "a-token-for-tests"


class Served:
    """Takes the arguments of `open_site`. `api` is a client that has the token."""

    def __init__(self, **arguments):
        self._arguments = arguments
        self._ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self):
        self._thread.start()
        assert self._ready.wait(30), "The server did not start."
        self.api = httpx2.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {TOKEN}"},
            timeout=20,
            trust_env=False,
            verify=False,
        )
        return self

    def __exit__(self, *exception):
        self.api.close()
        self._server.should_exit = True
        self._thread.join(20)

    async def _serve(self):
        async with open_site(TOKEN, **self._arguments) as self.site:
            with listen("127.0.0.1", 0) as listener:
                self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
                self._server = create_server(self.site)
                self._ready.set()
                await self._server.serve([listener])

    @contextmanager
    def events(self, room, last_id=None, **query):
        headers = {"Last-Event-ID": last_id} if last_id else {}
        with self.api.stream("GET", f"/api/rooms/{room}/events", headers=headers, params=query) as response:
            assert response.status_code == 200
            yield Events(response.iter_lines())


class Events:
    def __init__(self, lines):
        self._lines, self.last_id = lines, None

    def until(self, kind):
        """Read events up to and including the next one of this type."""
        seen = []
        for line in self._lines:
            if line.startswith("id: "):
                self.last_id = line[4:]
            elif line.startswith("data: "):
                seen.append(json.loads(line[6:]))
                if seen[-1]["type"] == kind:
                    return seen
        raise AssertionError(f"The stream ended before a {kind}: {seen}")


def say_and_wait(api, text, room="cafe", **fields):
    answer = api.post(f"/api/rooms/{room}/messages?wait=true", json={"text": text, **fields})
    return answer.raise_for_status().json()


def lines_of(api, room="cafe"):
    return [message["text"] for message in api.get(f"/api/rooms/{room}/messages").json()["messages"]]


def png(colour="teal"):
    buffer = io.BytesIO()
    Image.new("RGB", (40, 30), colour).save(buffer, "PNG")
    return buffer.getvalue()


def import_lines(api, room, count):
    rows = ({"author": ("User", "John")[index % 2], "text": f"Line {index}"} for index in range(count))
    log = "\n".join(map(json.dumps, rows))
    api.post("/api/imports", params={"name": f"{room}.jsonl"}, content=log).raise_for_status()
