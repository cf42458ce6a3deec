"""Real Chromium, and the few moves that most tests of the page make."""

import shutil
from urllib.parse import quote

from playwright.sync_api import expect

from tests.web.serving import TOKEN

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}


def launch(playwright, *flags):
    """Use the Chromium on PATH, or else Playwright's own."""
    expect.set_options(timeout=30_000)  # As long as Playwright's other waits, for a loaded machine.
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*FLAGS, *flags])


def visit(page, served, room=None):
    page.goto(f"{served.url}/?token={TOKEN}" + (f"#/room/{quote(room, safe='')}" if room else ""))
    page.wait_for_selector(
        "#room-faces .avatar" if room else "#casts .card, #room-faces .avatar", state="attached"
    )
    return page


def say(page, text):
    page.fill("#line", text)
    page.press("#line", "Enter")


def texts(page):
    return page.locator("#messages .text")
