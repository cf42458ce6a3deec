import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import ModelServer
from tests.web.browsing import launch, visit
from tests.web.serving import Served


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr("zadan.models.transport.FIRST_WAIT", 0)
    with ModelServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("ZADAN_MODEL", "openai:test")
        yield server


@pytest.fixture
def served(model):
    """A server with one room, "cafe", where John and Emily are."""
    with Served() as server:
        server.api.post("/api/rooms", json={"name": "cafe"}).raise_for_status()
        yield server


@pytest.fixture
def api(served):
    return served.api


# For a module only: while Playwright runs, it owns this thread's event loop.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def open_page(browser, served):
    """Opens signed-in tabs. A script error or a breach of the security policy fails the test."""
    contexts, faults = [], []

    def open_one(room="cafe", **options):
        contexts.append(browser.new_context(**({"locale": "en-GB", "reduced_motion": "reduce"} | options)))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return visit(page, served, room)

    yield open_one
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(open_page):
    return open_page()
