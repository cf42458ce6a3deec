"""Accounts in real browsers, each with a profile of its own."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.accounts.community import Community, make_room, ok, unzipped
from tests.web.browsing import PHONE, say, texts, visit


@pytest.fixture
def server(model):
    with Community() as community:
        make_room(community.api)
        yield community


@pytest.fixture
def new_page(browser, server):
    contexts, faults = [], []

    def open_one(**options):
        contexts.append(browser.new_context(**{"locale": "en-GB", "reduced_motion": "reduce"} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda fault: faults.append(str(fault)))
        return page

    yield open_one
    for context in contexts:
        context.close()
    assert not [fault for fault in faults if "revoked" not in fault]


def accept(page, link):
    page.goto(link)
    page.click("button")
    page.wait_for_selector("#casts .card")
    return page


def submit(page, dialog, name):
    page.fill(f"{dialog} [name=name]", name)
    page.press(f"{dialog} [name=name]", "Enter")


def test_somebody_alone_sees_and_loads_nothing_of_accounts(server):
    assert "accounts" not in server.api.get("/").text
    server.link("Ana")
    page = server.api.get("/").text
    assert "accounts" in page and "built-in method" not in page  # As a string named like a dict's method is.


def test_the_owner_invites_shares_a_room_limits_and_revokes(server, new_page):
    server.link("Ben")
    owner = visit(new_page(), server, "cafe")
    owner.click("#open-accounts")
    submit(owner, "#people", "Ana")
    expect(owner.locator("#new-link")).to_be_visible()
    guest = accept(new_page(), owner.input_value("#new-link input"))
    owner.get_by_label("What Ana may use").first.click()
    owner.fill("[name=budget]", "9000")
    owner.get_by_label("Speech models").check()
    owner.click("#allowance .primary")
    expect(owner.locator("#people li").first).to_contain_text("0 of 9,000")
    owner.keyboard.press("Escape")

    owner.click("#open-menu")
    owner.click("#open-guests")
    owner.fill("#host-name input", "Ms Sato")
    submit(owner, "#guests", "Anna")
    expect(owner.locator("#guests .problem")).to_contain_text("Nobody called")
    submit(owner, "#guests", "ana")
    expect(owner.locator("#guests li")).to_have_count(2)
    owner.keyboard.press("Escape")
    guest.goto(server.url)
    guest.wait_for_selector("#room-faces .avatar")
    expect(guest.locator("#room-name")).to_have_text("cafe (Ms Sato)")
    say(guest, "/whisper John Psst.")
    expect(texts(guest)).to_have_text(["Psst.", "Okay."])
    say(guest, "Emily, hello.")
    expect(texts(owner)).to_have_text(["Emily, hello.", "Okay."])
    expect(owner.locator("#messages .author").first).to_have_text("Ana")
    guest.click("#open-menu")
    expect(guest.locator("#leave-room")).to_be_visible()
    expect(guest.locator("#remove-room")).to_be_hidden()

    owner.click("#open-accounts")
    owner.get_by_label("Revoke: Ana").click()
    owner.click("#question .danger")
    expect(guest.locator(".sign-in")).to_be_visible()
    assert ok(server.api.get("/api/people"))["people"][0]["grants"] == ["voice"]


def test_a_person_makes_a_token_exports_and_erases(server, new_page):
    page = accept(new_page(), server.link("Ana"))
    page.click("#open-accounts")
    submit(page, "#own", "laptop")
    expect(page.locator("#own li")).to_have_count(2)
    make_room(server.client(page.input_value("#new-token input")), "mine")
    with page.expect_download() as download:
        page.click("#own footer a")
    assert "rooms/1-mine.zadan.jsonl" in unzipped(download.value.path().read_bytes())

    page.click("#erase-own")
    page.click("#question .danger")

    expect(page.locator(".sign-in")).to_be_visible()
    assert ok(server.api.get("/api/people"))["people"] == []


def test_axe_finds_nothing_in_the_dialogs(server, new_page):
    if not os.environ.get("ZADAN_TEST_AXE"):
        pytest.skip("ZADAN_TEST_AXE does not name axe-core's axe.min.js")
    page = new_page(**PHONE, locale="ko", color_scheme="dark")

    def check(shown, *clicks):
        for selector in clicks:
            page.click(selector)
        page.wait_for_selector(shown)
        page.evaluate(Path(os.environ["ZADAN_TEST_AXE"]).read_text("utf-8"))
        found = page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")["violations"]
        assert not [(each["id"], [node["html"] for node in each["nodes"]]) for each in found], shown
        page.keyboard.press("Escape")

    page.goto(server.link("Ana"))
    check(".sign-in")
    visit(page, server, "cafe")
    check("#guests[open]", "#open-menu", "#open-guests")
    check("#people[open]", "#chat .back", "#open-accounts")
    check("#allowance[open]", "#open-accounts", "#people .sliders")
    check("#own[open]", "#open-own")
