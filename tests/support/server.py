"""A scripted model server on loopback, which speaks Chat Completions and records what it is sent.

    with ModelServer([Error(429), "Hello.", Calls(("calculator", {"expression": "1+1"}))]) as server:
        run_something(env=server.env, model="openai:test")
        assert "Mirel" in server.requests[0].text

It has a thread and a loop of its own, so it serves blocking tests, async tests and subprocesses alike.
"""

import asyncio
import json
import re
import threading
from typing import Any, NamedTuple

from aiohttp import web

USAGE = {"prompt_tokens": 10, "completion_tokens": 2}
DONE = b"data: [DONE]\n\n"


def event(data):
    return b"data: " + json.dumps(data, ensure_ascii=False).encode() + b"\n\n"


def chunk(delta=None, finish=None):
    choice = {"index": 0, "delta": delta or {}, "finish_reason": finish}
    return event(
        {"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "m", "choices": [choice]}
    )


def ending(finish="stop", usage=USAGE):
    last = {"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "m", "choices": []}
    total = usage["prompt_tokens"] + usage["completion_tokens"]
    return chunk(finish=finish) + event(last | {"usage": usage | {"total_tokens": total}}) + DONE


def text_chunks(pieces):
    return [chunk({"role": "assistant", "content": piece}) for piece in pieces]


class Raw:
    """A 200 whose body is these bytes, such as a recording. With `pace`, each part is a write of its own."""

    def __init__(self, *parts, pace=0.0, content_type="text/event-stream"):
        self.parts, self.pace, self.content_type = parts, pace, content_type

    async def send(self, request):
        response = web.StreamResponse(headers={"Content-Type": self.content_type})
        await response.prepare(request)
        for part in self.parts if self.pace else [b"".join(self.parts)]:
            await response.write(part)
            await asyncio.sleep(self.pace)
        await self.finish(request, response)
        return response

    async def finish(self, request, response):
        await response.write_eof()


class Text(Raw):
    """A whole reply in these pieces, `pace` seconds apart. A plain string in a script comes word by word."""

    def __init__(self, *pieces, pace=0.0, finish="stop", usage=USAGE):
        super().__init__(*text_chunks(pieces), ending(finish, usage), pace=pace)


class Calls(Raw):
    """Tool calls, each `(name, arguments)`. Arguments that are a string or None are sent as they are."""

    def __init__(self, *calls, text=""):
        chunks = text_chunks([text] if text else [])
        for index, (name, arguments) in enumerate(calls):
            written = json.dumps(arguments) if isinstance(arguments, dict) else arguments
            function = {"name": name, "arguments": written}
            call = {"index": index, "id": f"call_{index}", "type": "function", "function": function}
            chunks.append(chunk({"tool_calls": [call]}))
        super().__init__(*chunks, ending("tool_calls"))


class Cut(Raw):
    """A stream that just ends after these pieces. With `drop`, its connection breaks too."""

    def __init__(self, *pieces, pace=0.0, drop=False):
        super().__init__(*text_chunks(pieces), pace=pace)
        self.drop = drop

    async def finish(self, request, response):
        if self.drop:
            request.transport.close()
        else:
            await response.write_eof()


class Hang(Raw):
    """Sends these pieces and sets `reached`, then waits for `release()` to send `then` and finish.

    `abandoned` is set if the client hangs up first. Both are `threading.Event`s.
    """

    def __init__(self, *pieces, then=""):
        super().__init__(*text_chunks(pieces))
        self.reached, self.abandoned, self._released = (threading.Event() for _ in range(3))
        self._rest = b"".join(text_chunks([then] if then else [])) + ending()

    def release(self):
        self._released.set()

    async def finish(self, request, response):
        self.reached.set()
        try:
            while not self._released.is_set():
                await asyncio.sleep(0.005)
        except asyncio.CancelledError:
            self.abandoned.set()
            raise
        await response.write(self._rest)


class Error:
    """An error status. `body` is a message, which gets OpenAI's envelope with `fields`, JSON, or bytes."""

    def __init__(self, status, body="Something went wrong.", *, headers=None, **fields):
        body = {"error": {"message": body, **fields}} if isinstance(body, str) else body
        self.status, self.headers = status, headers
        self.body = body if isinstance(body, bytes) else json.dumps(body).encode()

    async def send(self, request):
        return web.Response(status=self.status, body=self.body, headers=self.headers)


class Received(NamedTuple):
    path: str
    headers: Any  # Looked up in any letter case.
    body: Any
    port: int = 0  # The client's, which tells one connection from another.

    @property
    def text(self):
        return text_of(self.body)


def text_of(body):
    """All the text in a request's messages."""
    contents = (message.get("content") or "" for message in body.get("messages", ()))
    parts = (part for content in contents for part in ([content] if isinstance(content, str) else content))
    return "\n\n".join(part if isinstance(part, str) else part.get("text", "") for part in parts)


class ModelServer:
    """`script` is a list of answers, the last of which repeats, or a function from a JSON body to one.

    Every POST, whatever its path, is recorded in `requests` and answered from the script. A GET is
    recorded in `lookups` and answered with the JSON in `pages` for its path, or else 404.
    """

    def __init__(self, script=("Okay.",), *, pages=None):
        self.script, self.pages = script, pages or {}
        self.requests, self.lookups = [], []

    @property
    def env(self):
        """The variables that send `openai:…` models here."""
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "sk-test-key-0123456789"}

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        if self._loop.is_closed():
            return
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=64 << 20)
        app.add_routes([web.post("/{path:.*}", self._answer), web.get("/{path:.*}", self._page)])
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _answer(self, request):
        body = await request.json()
        port = request.get_extra_info("peername", ("", 0))[1]
        self.requests.append(Received(request.path, request.headers, body, port))
        if callable(self.script):
            answer = self.script(body)
        else:
            answer = self.script[min(len(self.requests), len(self.script)) - 1]
        if isinstance(answer, str):
            answer = Text(*re.findall(r"\s*\S+|\s+", answer))
        return await answer.send(request)

    async def _page(self, request):
        self.lookups.append(Received(request.path, request.headers, None))
        if request.path not in self.pages:
            raise web.HTTPNotFound
        return web.json_response(self.pages[request.path])
