"""`zadan serve` in a process of its own, on loopback, and what tests of servers share."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2

from tests.web.serving import TOKEN

CAFE = "/api/rooms/cafe"


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def meet(*servers):
    relays = [server.site.registry.relay for server in servers]
    until(lambda: all(a.link.name in b.peers for a in relays for b in relays if a is not b))


def say(server, text="John, hello.", **query):
    return server.api.post(f"{CAFE}/messages", json={"text": text}, params=query).raise_for_status().json()


class Running:
    def __init__(self, *arguments):
        self._command = [sys.executable, "-m", "zadan", "serve", "--port", "0", *arguments]
        self._env = os.environ | {"ZADAN_TOKEN": TOKEN}

    def __enter__(self):
        self._errors = tempfile.NamedTemporaryFile("a+")
        self.process = subprocess.Popen(
            self._command, env=self._env, stdout=subprocess.PIPE, stderr=self._errors, text=True
        )
        self.printed = self.process.stdout.readline()
        assert self.printed, self.log
        self.url = self.printed.strip().rpartition("/")[0]
        headers = {"Authorization": f"Bearer {TOKEN}"}
        self.api = httpx2.Client(
            base_url=self.url, headers=headers, timeout=20, trust_env=False, verify=False
        )
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.communicate()
        self.api.close()
        self._errors.close()

    @property
    def log(self):
        return Path(self._errors.name).read_text()
