import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from tests.local.miniature import write_miniature
from tests.support.tiny_model import tiny_model_file
from zadan.models.local import open_local


@pytest.fixture
def model():
    return open_local(str(tiny_model_file()), threads=1)


@pytest.fixture
def folder(tmp_path):
    return write_miniature(tmp_path / "mini")


class Hub(BaseHTTPRequestHandler):
    """The routes of Hugging Face that list and send files. It refuses a repository that it lacks."""

    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.paths.append(path)
        name = "/".join(path.removeprefix("/api/models").split("/")[1:3])
        if (files := self.server.repositories.get(name)) is None:
            self.answer(self.server.refusal, b"{}")
        elif path == f"/api/models/{name}":
            self.answer(200, json.dumps({"id": name}).encode())
        elif path.startswith("/api/"):
            tree = [
                {"type": "file", "path": file, "size": len(data), "oid": "0"} for file, data in files.items()
            ]
            self.answer(200, json.dumps(tree).encode())
        else:
            self.answer(200, files[path.split("/", 5)[5]], stall=self.server.stalls)

    do_HEAD = do_GET

    def answer(self, status, body, stall=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        if self.command == "GET" and stall:
            self.wfile.write(body[: len(body) // 2])
            self.server.stalled.set()
            self.rfile.read()
        elif self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.repositories, server.paths, server.refusal = {}, [], 403
        server.stalls, server.stalled, server.cache = False, threading.Event(), tmp_path / "hub"
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(server.cache))
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
