import os
import socket
import stat
import subprocess
import sys

import httpx2
import pytest

from tests.web.serving import TOKEN


@pytest.fixture
def stranger(served):
    with httpx2.Client(base_url=served.url, trust_env=False, verify=False) as client:
        yield client


def test_the_token_works_only_as_a_bearer_token(stranger):
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
        assert stranger.get("/api/rooms", headers=headers).status_code == 401
    assert stranger.get("/api/rooms", params={"token": TOKEN}).status_code == 401


def test_the_printed_address_signs_a_browser_in_with_a_cookie_that_is_not_the_token(stranger):
    assert stranger.get("/").status_code == stranger.get("/?token=wrong").status_code == 401

    answer = stranger.get("/", params={"token": TOKEN})

    cookie = answer.headers["set-cookie"]
    assert (answer.status_code, answer.headers["location"]) == (303, "/")
    assert "HttpOnly" in cookie and "SameSite" in cookie and TOKEN not in cookie
    assert stranger.get("/api/rooms").status_code == 200


def test_a_pasted_token_signs_in_too(stranger):
    assert stranger.post("/", data={"token": f" {TOKEN}\n"}).status_code == 303
    assert stranger.get("/").status_code == 200


def test_other_sites_are_refused_even_with_the_token(api, served):
    foreign = [
        {"Host": "rebound.example"},
        {"Host": "localhost.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ]
    for headers in foreign:
        assert api.delete("/api/rooms/cafe", headers=headers).status_code == 403, headers
    for headers in ({"Origin": served.url}, {"Host": "localhost:9"}, {"Host": "[::1]:9"}):
        assert api.get("/api/rooms/cafe", headers=headers).status_code == 200, headers


def test_every_answer_has_a_strict_security_policy(api, stranger):
    for answer in (api.get("/"), api.get("/missing"), stranger.get("/api/rooms"), api.get("/static/main.js")):
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy


def test_a_body_over_the_limit_is_refused_before_it_is_sent(served):
    with socket.create_connection(("127.0.0.1", httpx2.URL(served.url).port), timeout=10) as connection:
        head = (
            f"POST /api/rooms/cafe/messages HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
        )
        connection.sendall(f"{head}Content-Length: 5000000000\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_body_of_undeclared_length_has_the_same_limit(api):
    answer = api.patch("/api/rooms/cafe", content=(b" " * 600_000 for _ in range(2)))
    assert (answer.status_code, "1 MB" in answer.text) == (413, True)


def test_nothing_sent_can_name_a_file_on_the_server(api, tmp_path):
    file = tmp_path / "model.gguf"
    file.touch()
    (tmp_path / "cast.toml").write_text('[[character]]\nname = "Mirel"')

    def cast_with(**fields):
        return {"characters": [{"name": "Mirel", **fields}]}

    answers = [
        api.post("/api/rooms", json={"cast": str(tmp_path / "cast.toml")}),
        api.post("/api/rooms", json={"model": f"local:{file}"}),
        api.patch("/api/rooms/cafe", json={"model": f" LOCAL:{file}"}),
        api.post("/api/rooms/cafe/commands", json={"text": f"／Model local:{file}"}),
        api.put("/api/rooms/cafe/cast", json=cast_with(model=f"local:{file}")),
        api.put("/api/rooms/cafe/cast", json=cast_with(tools=["tools.py:run"])),
        api.put("/api/rooms/cafe/cast", json=cast_with(avatar="https://other.example/me.png")),
        api.post("/api/imports?name=c.toml", content=f"[[character]]\nname = 'A'\nmodel = 'local:{file}'"),
    ]

    assert [answer.status_code for answer in answers] == [404] + [400] * 7
    assert [room["name"] for room in api.get("/api/rooms").json()] == ["cafe"]
    assert api.get("/api/rooms/cafe").json()["model"] == "openai:test"


def test_no_key_reaches_the_page(api, model):
    paths = [
        "/",
        "/api/models",
        "/api/rooms/cafe",
        "/api/rooms/cafe/cast",
        "/api/rooms/cafe/export?format=zadan",
    ]
    sent = "".join(api.get(path).raise_for_status().text for path in paths)
    assert "ANTHROPIC_API_KEY" in sent
    assert model.env["OPENAI_API_KEY"] not in sent and TOKEN not in sent


def test_serve_prints_an_address_that_signs_in_and_keeps_its_token_private(home, model):
    command = [sys.executable, "-c", "from zadan.cli import main; main()", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            with httpx2.Client(follow_redirects=True, trust_env=False, timeout=30) as client:
                assert client.get(address).status_code == 200
        finally:
            server.terminate()
    assert address.startswith("http://127.0.0.1:") and address.endswith((home / "token").read_text())
    assert os.name == "nt" or stat.S_IMODE((home / "token").stat().st_mode) == 0o600


def test_a_static_file_is_compressed_if_wanted_and_not_sent_twice(api):
    packed, plain = (
        api.get("/static/main.js", headers={"Accept-Encoding": way}) for way in ("gzip", "identity")
    )
    assert packed.text == plain.text and packed.num_bytes_downloaded < plain.num_bytes_downloaded
    assert api.get("/static/main.js", headers={"If-None-Match": plain.headers["etag"]}).status_code == 304
    assert api.get("/static/..%2Fstrings.toml").status_code == 404
