"""The manual's own nginx configuration, in front of two servers."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest

from tests.servers.running import CAFE, meet, until
from tests.support.server import Hang
from tests.web.serving import TOKEN, Events, Served

HOST = "chat.example.org:8443"
MANUAL = Path(__file__).parents[2] / "docs/deployment.md"
CERTIFY = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout privkey.pem -out fullchain.pem"
AROUND = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    {}
}}
"""


@contextmanager
def nginx(folder, one, other):
    """Yield a client that acts as the page would at HOST, though it connects to loopback."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    [site] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    ours = {
        "127.0.0.1:8787": one.url.removeprefix("http://"),
        "127.0.0.1:8788": other.url.removeprefix("http://"),
        "listen 443": f"listen {address}",
        "/etc/ssl/zadan": str(folder),
    }
    (folder / "nginx.conf").write_text(AROUND.format(re.sub("|".join(ours), lambda it: ours[it[0]], site)))
    subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)
    headers = {"Host": HOST, "Origin": f"https://{HOST}"}
    with (
        subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process,
        httpx2.Client(
            base_url=f"https://{address}", headers=headers, timeout=20, trust_env=False, verify=False
        ) as client,
    ):
        try:
            until((folder / "nginx.pid").exists)
            yield client
        finally:
            process.kill()


@pytest.fixture
def pair(model, url):
    with (
        Served(db=url, public_url=f"https://{HOST}") as one,
        Served(db=url, public_url=f"https://{HOST}") as other,
    ):
        meet(one, other)
        yield one, other


@pytest.fixture
def page(pair, tmp_path):
    with nginx(tmp_path, *pair) as client:
        cookie = client.get(f"/?token={TOKEN}").headers["set-cookie"]
        assert "Secure" in cookie
        client.headers["Cookie"] = cookie.partition(";")[0]
        client.post("/api/rooms", json={"name": "cafe"}).raise_for_status()
        yield client


def test_a_reply_streams_through_the_proxy_and_other_sites_are_refused(page, model):
    model.script = [reply := Hang("Well, I think ", then="so.")]
    with page.stream("GET", f"{CAFE}/events") as response:
        events = Events(response.iter_lines())
        events.until("Resync")
        page.post(f"{CAFE}/messages", json={"text": "John, hello."}).raise_for_status()
        events.until("TextDelta")  # The reply can't end before this has got through.
        reply.release()

        assert events.until("MessageFinished")[-1]["message"]["text"] == "Well, I think so."
    assert page.get(CAFE, headers={"Origin": "https://example.net"}).status_code == 403


def test_while_a_server_drains_the_other_takes_its_lines(page, pair, model):
    model.script = [reply := Hang("Well, I think ", then="so."), "Here."]
    page.post(f"{CAFE}/messages", json={"text": "John, hello."}).raise_for_status()
    reply.reached.wait()
    [busy] = [each for each in pair if any(room.rounds.is_busy for room in each.site.registry)]
    busy._server.drain()
    until(lambda: not busy._server.servers[0].is_serving())

    assert page.post("/api/rooms", json={"name": "quay"}).status_code == 201
    reply.release()
    page.post(f"{CAFE}/messages?wait=true", json={"text": "John, and now?"}).raise_for_status()
    stored = page.get(f"{CAFE}/messages").json()["messages"]
    assert [line["text"] for line in stored[1::2]] == ["Well, I think so.", "Here."]
