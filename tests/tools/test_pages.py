import asyncio
import gzip
import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.tools import pages
from zadan.tools.pages import is_public, read_page
from zadan.values.errors import ToolError

STORY = "港町の小さな喫茶店は、朝七時に開きます。常連客は窓際の席で新聞を読みます。" * 10
ARTICLE = f"""<html><head><meta charset="shift_jis"><script>track()</script></head><body>
<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav><article><p>{STORY}</p></article>
<footer>All rights reserved</footer></body></html>"""


@pytest.fixture
def loopback_is_public(monkeypatch):
    monkeypatch.setattr(pages, "is_public", lambda host: host == "127.0.0.1")


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("224.0.0.1", "255.255.255.255", "198.18.0.1", "192.0.0.192"),
        *("::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1", "::10.0.0.1", "2001:db8::1"),
    ],
)
def test_local_and_special_addresses_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "172.32.0.1", "2606:2800:21f::1"])
def test_ordinary_addresses_are_public(address):
    assert is_public(address)


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_does_not_change_the_verdict(address):
    six_to_four = ipaddress.IPv6Address(0x2002 << 112 | int(address) << 80)

    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", str(six_to_four)):
        assert is_public(wrapped) == is_public(str(address))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_private_server_is_never_contacted_by_number_or_by_name(site, host):
    server = await site({"/": {"text": "private"}})

    with pytest.raises(ToolError, match="not public"):
        await read_page(f"http://{host}:{server.port}/")
    assert not server.visits


async def test_a_redirect_to_a_private_server_is_refused(site, monkeypatch):
    private = await site({"/": {"text": "private"}})
    public = await site({"/": {"status": 302, "headers": {"Location": private.url}}})
    monkeypatch.setattr(pages, "is_public", lambda host: not public.visits)

    with pytest.raises(ToolError, match="not public"):
        await read_page(public.url)
    assert public.visits and not private.visits


@pytest.mark.parametrize(
    ("encoding", "kind"),
    [
        ("shift_jis", "text/html"),
        ("euc-jp", "text/html; charset=euc-jp"),
        ("shift_jis", "text/html; charset=x"),
    ],
)
async def test_only_the_main_text_is_returned_with_its_final_address(
    site, loopback_is_public, encoding, kind
):
    page = {"body": ARTICLE.encode(encoding), "headers": {"Content-Type": kind}}
    server = await site({"/old": {"status": 301, "headers": {"Location": "/new"}}, "/new": page})

    output = await read_page(f"{server.url}/old")

    assert output.text == f"{pages.STRANGERS}\n{STORY}"
    assert output.sources == (f"{server.url}/new",)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ({"status": 404}, "status 404"),
        ({"body": b"%PDF", "content_type": "application/pdf"}, "application/pdf"),
        ({"text": "<html><script>draw()</script></html>", "content_type": "text/html"}, "no readable text"),
        ({"status": 302, "headers": {"Location": "/"}}, "keeps redirecting"),
        ({"status": 302, "headers": {"Location": "file:///notes.txt"}}, "http or https"),
        (
            {"body": gzip.compress(b"a" * 6_000_000), "content_type": "text/plain"}
            | {"headers": {"Content-Encoding": "gzip"}},
            "limit of 5 MB",
        ),
    ],
)
async def test_a_page_that_cannot_be_read_says_why(site, loopback_is_public, page, cause):
    server = await site({"/": page})

    with pytest.raises(ToolError, match=cause):
        await read_page(server.url)


async def test_a_slow_page_is_given_up(site, loopback_is_public, monkeypatch):
    monkeypatch.setattr(pages, "SECONDS", 0.05)
    server = await site({"/": lambda request: asyncio.Event().wait()})

    with pytest.raises(ToolError, match="took over"):
        await read_page(server.url)


async def test_a_file_is_not_a_page(tmp_path):
    (tmp_path / "notes.txt").write_text("private")

    with pytest.raises(ToolError, match="http or https"):
        await read_page((tmp_path / "notes.txt").as_uri())
