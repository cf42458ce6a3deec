"""A server with invited people, each of whom has a client of their own."""

import asyncio
import io
import zipfile
from contextlib import ExitStack, contextmanager

import httpx2

from tests.web.serving import Events, Served
from zadan.features.library import open_database


class Community(Served):
    def __enter__(self):
        self._clients = ExitStack()
        return super().__enter__()

    def __exit__(self, *exception):
        self._clients.close()
        super().__exit__(*exception)

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx2.Client(base_url=self.url, headers=headers, timeout=20, trust_env=False, verify=False)
        return self._clients.enter_context(client)

    def link(self, name):
        return ok(self.api.post("/api/people", json={"name": name}))["link"]

    def browser_of(self, name):
        browser = self.client()
        assert browser.post("/", data={"invitation": self.link(name).rpartition("=")[2]}).status_code == 303
        return browser

    def person(self, name):
        """Invite somebody, and give a client that has their API token."""
        return self.client(ok(self.browser_of(name).post("/api/me/tokens", json={"name": "tests"}))["token"])

    def execute(self, query):
        async def write():
            async with open_database(self._arguments["db"]) as database:
                return await database.write(lambda sql: sql.execute(query))

        return asyncio.run(write())

    def allow(self, name, **allowance):
        ok(self.api.patch(f"/api/people/{name}", json=allowance))


class Heard(Events):
    def until_text(self, text):
        """Read events of any type until one holds `text`."""
        seen = []
        for line in self._lines:
            seen.append(line)
            if text in line:
                return seen
        raise AssertionError(f"The stream ended before {text!r}: {seen}")


def ok(answer):
    assert answer.is_success, answer.text
    return answer.json() if answer.content else None


def make_room(client, name="cafe", **fields):
    return ok(client.post("/api/rooms", json={"name": name, **fields}))


def share(host, guest, name, room="cafe"):
    """Add a guest, and give their name for the room."""
    ok(host.post(f"/api/rooms/{room}/guests", json={"name": name}))
    return next(row["name"] for row in ok(guest.get("/api/rooms")) if row["name"].startswith(f"{room} ("))


def command(client, text, room="cafe"):
    return client.post(f"/api/rooms/{room}/commands", json={"text": text})


@contextmanager
def following(client, room="cafe", last_id=None):
    headers = {"Last-Event-ID": last_id} if last_id else {}
    with client.stream("GET", f"/api/rooms/{room}/events?display=true", headers=headers) as response:
        assert response.status_code == 200
        yield Heard(_until_idle(response.iter_lines()))


def _until_idle(lines):
    """Fail, and don't hang, when an event never comes."""
    pings = 0
    for line in lines:
        pings += line.startswith(": ping")
        if pings > 1:
            raise TimeoutError
        yield line


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as files:
        return {name: files.read(name).decode() for name in files.namelist()}
