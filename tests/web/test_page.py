"""The page, in real Chromium. One module, so that it starts one browser."""

import asyncio
import json
import os
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.scripted import ScriptedModel
from tests.support.server import Calls, Error, Hang, Text
from tests.web.browsing import PHONE, say, texts
from tests.web.serving import import_lines, lines_of, png, say_and_wait
from zadan import Room
from zadan.commands import COMMANDS
from zadan.values.events import Notice

CAFE = "/api/rooms/cafe"
DROP = """([name, type, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name, { type }));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def confirm_candidates(page):
    """Type 日本 and 한 through an input method, each confirmed with Enter: Chrome's order, then Safari's."""
    keys = page.context.new_cdp_session(page)
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    for text, is_safari in (("日本", False), ("한", True)):
        keys.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
        )
        steps = [("Input.dispatchKeyEvent", enter), ("Input.insertText", {"text": text})]
        for step in reversed(steps) if is_safari else steps:
            keys.send(*step)


def act_on(page, message, label):
    page.locator(f"#message-{message} .bubble").click()
    page.locator(f"#message-{message}").get_by_role("button", name=label, exact=True).click()


def test_confirming_a_candidate_sends_nothing_and_the_next_enter_sends_once(page, api):
    page.fill("#line", "John, ")
    confirm_candidates(page)
    expect(page.locator("#line")).to_have_value("John, 日本한")
    page.keyboard.press("Enter")
    expect(texts(page)).to_have_text(["John, 日本한", "Okay."])

    act_on(page, 1, "Edit")
    confirm_candidates(page)
    expect(page.locator(".editing textarea")).to_have_value("John, 日本한日本한")
    page.keyboard.press("Enter")
    expect(texts(page)).to_have_text(["John, 日本한日本한", "Okay."])
    expect(page.locator(".alternatives")).to_have_text("2 / 2")


def test_two_tabs_and_a_terminal_end_up_with_one_order(open_page, model, api):
    first, second = open_page(), open_page()
    second.route("**/events*", lambda route: route.abort())
    second.reload()
    say(first, "John, one.")
    expect(texts(first)).to_have_count(2)
    with Room("cafe") as terminal:
        terminal.say("John, two.")
    expect(texts(first)).to_have_count(4)

    expect(texts(second)).to_have_count(0)
    say(second, "John, three.")
    expect(texts(first)).to_have_count(6)
    second.unroute("**/events*")

    order = ["John, one.", "Okay.", "John, two.", "Okay.", "John, three.", "Okay."]
    for tab in (first, second):
        expect(texts(tab)).to_have_text(order)
    assert lines_of(api) == order
    assert "John, two." in model.requests[-1].text


def test_text_stays_text_and_nothing_is_fetched(open_page, served, model):
    markup = "<img src=/x onerror=alert(1)>"
    line = "<sighs> 3~5시, 7~9시 좋아요~ *waves* **「はい」**です <script>alert(1)</script>"
    line += f" ![pixel]({model.url}/pixel.png)"
    cast = {"scene": markup, "characters": [{"name": markup, "persona": markup, "tools": ["calculator"]}]}
    served.api.post("/api/rooms", json={"name": markup, "cast": cast}).raise_for_status()
    model.script = [Calls(("calculator", {"expression": markup})), Text(*line)]
    page = open_page(markup)
    page.on("dialog", lambda dialog: pytest.fail("A script ran."))

    say(page, line)

    expect(texts(page)).to_have_text(
        ["<sighs> 3~5시, 7~9시 좋아요~ waves 「はい」です <script>alert(1)</script> pixel"] * 2
    )
    expect(page.locator(".text em")).to_have_text(["waves"] * 2)
    expect(page.locator(".text strong")).to_have_text(["「はい」"] * 2)
    page.click("#toggle-panel")
    expect(page.locator(".persona")).to_have_text(markup)
    expect(page.locator(".tool dd")).to_have_text(markup)
    expect(page.locator("main img:not([src^='/static/']), main script")).to_have_count(0)
    assert not model.lookups


def test_a_reply_carries_on_through_a_reload_and_a_locked_phone(open_page, model):
    model.script = [
        first := Hang("One **two** three", then=" four."),
        second := Hang("Five six", then=" seven."),
    ]
    page = open_page(**PHONE)
    hide = """(hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    say(page, "John?")
    expect(page.locator("[aria-busy] strong")).to_have_text("two")
    page.reload()
    expect(texts(page)).to_have_text(["John?", "One two three"])
    expect(page.locator("#room-status")).to_have_text("John is typing…")
    first.release()
    expect(texts(page)).to_have_text(["John?", "One two three four."])

    say(page, "John, more?")
    expect(texts(page).last).to_contain_text("Five")
    page.evaluate(hide, True)
    second.release()
    page.evaluate(hide, False)
    expect(texts(page)).to_have_text(["John?", "One two three four.", "John, more?", "Five six seven."])
    expect(page.locator("#stop")).to_be_hidden()


def test_a_long_reply_in_progress_loses_nothing_between_drawings(page, model):
    words = [f"**w{number}** " if number % 7 == 0 else f"w{number} " for number in range(1500)]
    model.script = [Hang(*words, "and ", "so ", "on")]
    say(page, "John?")
    writing = page.locator("[aria-busy] .text")
    expect(writing).to_contain_text("w1499 and so")
    assert writing.inner_text().replace("*", "").split()[:1500] == [word.strip("* ") for word in words]
    expect(writing.locator("strong").nth(200)).to_have_text("w1400")


def test_the_view_stays_where_the_reader_put_it(open_page, api, model):
    import_lines(api, "long", 130)
    model.script = [reply := Hang("Well,", then="\n\nmore" * 40)]
    page = open_page("long")
    expect(texts(page)).to_have_count(50)
    say(page, "John?")
    expect(texts(page).last).to_have_text("Well,")
    expect(texts(page).last).to_be_in_viewport()

    reading = page.locator("#message-81 .bubble")
    place = reading.evaluate(
        "node => { node.scrollIntoView({ block: 'center' }); return node.getBoundingClientRect().y }"
    )
    expect(texts(page)).to_have_count(102)
    reply.release()
    expect(page.locator("#stop")).to_be_hidden()
    api.delete("/api/rooms/long/messages/40")
    expect(page.locator("#message-40")).to_have_count(0)

    assert reading.bounding_box()["y"] == pytest.approx(place, abs=2)
    page.click("#to-end")
    expect(texts(page).last.locator("p").last).to_be_in_viewport()


def open_far_back(open_page, api, count=3000):
    import_lines(api, "long", count)
    page = open_page()
    page.fill("#search", "Line 17")
    page.locator(".room.found").last.click()
    expect(page.locator(".message.found .text")).to_have_text("Line 17")
    return page


def test_a_search_result_opens_at_its_message_without_all_that_came_since(open_page, api):
    page = open_far_back(open_page, api)
    say_and_wait(api, "John, meanwhile.", "long")
    expect(page.locator(".message.found")).to_be_in_viewport()
    assert texts(page).all_inner_texts() == [f"Line {number}" for number in range(17 + 50)]

    page.click("#to-end")
    expect(texts(page).last).to_have_text("Okay.")
    expect(texts(page).last).to_be_in_viewport()
    expect(texts(page)).to_have_count(50)


def test_speaking_from_far_back_returns_to_the_end(open_page, api):
    page = open_far_back(open_page, api)
    say(page, "John, I found it.")
    expect(texts(page).last).to_have_text("Okay.")
    expect(texts(page).nth(-2)).to_have_text("John, I found it.")
    expect(texts(page).last).to_be_in_viewport()


def test_reading_on_from_a_search_result_reaches_the_live_end(open_page, api):
    page = open_far_back(open_page, api, 140)
    for last in (115, 139):
        page.locator("#newer").scroll_into_view_if_needed()
        expect(texts(page).last).to_have_text(f"Line {last}")
    say_and_wait(api, "John, meanwhile.", "long")
    expect(texts(page)).to_have_text(
        [*(f"Line {number}" for number in range(140)), "John, meanwhile.", "Okay."]
    )


def test_a_tool_asks_first_and_its_question_survives_a_reload(open_page, model, tmp_path):
    calendar = tmp_path / "me.ics"
    calendar.write_text("BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")
    with Room("cafe", calendars=[calendar]) as room:
        room.append("Emily", "Hi.")
    booking = Calls(("add_event", {"title": "Dentist", "when": "tomorrow at 3pm"}))
    model.script = [booking, "As you like.", booking, "Booked."]
    page = open_page()

    say(page, "John, book the dentist.")
    page.get_by_role("button", name="Don't allow").click()
    expect(texts(page).last).to_have_text("As you like.")
    assert "Dentist" not in calendar.read_text()

    say(page, "John, do book it.")
    expect(page.locator(".question")).to_contain_text("Dentist")
    page.reload()
    page.get_by_role("button", name="Allow once").click()
    expect(texts(page).last).to_have_text("Booked.")
    expect(page.locator(".question")).to_have_count(0)
    assert "Dentist" in calendar.read_text()


def test_a_download_shows_its_progress_through_a_reload(page, monkeypatch):
    downloaded = threading.Event()

    class Downloading(ScriptedModel):
        async def prepare(self, report):
            report(Notice("Downloading a model", "progress", 25, 100))
            await asyncio.to_thread(downloaded.wait, 30)

    monkeypatch.setattr("zadan.engine.state.open_model", lambda *arguments: Downloading())
    say(page, "John?")
    expect(page.locator("#progress")).to_have_text("Downloading a model · 25%")
    page.reload()
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "25")
    downloaded.set()
    expect(texts(page)).to_have_text(["John?", "Okay."])
    expect(page.locator("#progress")).to_be_hidden()


def test_stop_retry_alternatives_and_forget(page, model):
    model.script = [Hang("Let me think"), "Pizza."]
    say(page, "John?")
    expect(texts(page).last).to_contain_text("Let me")
    page.keyboard.press("Escape")
    expect(page.locator(".status")).to_have_text("Cut short")
    act_on(page, 2, "Get another reply")
    expect(page.locator(".alternatives")).to_have_text("2 / 2")
    page.get_by_role("button", name="Previous version").click()
    expect(texts(page).last).to_contain_text("Let me")
    act_on(page, 1, "Forget")
    page.locator("#answers .primary").click()
    expect(texts(page)).to_have_count(1)


def test_a_whisper_is_never_said_aloud_by_surprise(page, api):
    page.select_option("#listener", "Emily")
    page.fill("#line", "/pot holds saffron")
    page.reload()
    expect(page.locator("#listener option")).to_have_count(3)
    page.press("#line", "Enter")
    expect(page.locator(".message.whisper")).to_have_count(2)

    api.patch(f"{CAFE}/characters/Emily", json={"away": True})
    expect(page.locator("#room-status")).to_contain_text("Emily (away)")
    say(page, "And the key is under it.")
    expect(page.locator(".notice.error")).to_contain_text("Emily is away")
    expect(page.locator("#line")).to_have_value("And the key is under it.")
    assert "saffron" not in api.get(f"{CAFE}/characters/John/mind").text


def test_completion_commands_and_the_panel(page):
    for typed in ("/mu", "jo"):
        page.keyboard.type(typed)
        page.wait_for_selector("#completions li")
        page.keyboard.press("Tab")
    expect(page.locator("#line")).to_have_value("/mute John ")
    page.keyboard.press("Enter")
    expect(page.locator("#room-status")).to_have_text("John (muted), Emily")
    page.keyboard.type("@エミ\nhi\n")
    expect(texts(page)).to_have_text(["@Emily hi", "Okay."])
    act_on(page, 2, "Why this reply")
    expect(page.locator("#mind")).to_contain_text("You called them by name.")
    expect(page.locator(".legend")).to_contain_text("Characters")
    say(page, "/help")
    expect(page.locator(".help li")).to_have_count(len(COMMANDS))


def test_a_lost_answer_does_not_double_a_line_and_a_failed_model_can_be_retried(page, model, api):
    model.script = [Error(401, "Bad key."), "Hello."]
    page.route("**/messages", lambda route: (route.fetch(), route.abort()), times=1)
    with page.expect_response("**/messages"):
        say(page, "John?")
    page.get_by_role("button", name="Try again").click()
    expect(texts(page)).to_have_text(["John?", "Hello."])
    expect(page.locator("#notices")).to_be_empty()
    assert lines_of(api) == ["John?", "Hello."]


def test_a_cast_is_written_edited_exported_and_erased(open_page, api):
    page = open_page()
    page.get_by_role("link", name="New room").click()
    page.fill("#new-name", "..")
    page.click("#create-cast")
    page.fill("[data-field=name]", "Ines")
    page.click("#add-character")
    page.keyboard.type("ines\n")
    expect(page.locator("#editor .problem")).to_contain_text("Two members")
    page.locator("[data-field=name]").last.fill("Bram")
    page.keyboard.press("Enter")
    expect(page.locator("#room-status")).to_have_text("Ines, Bram")

    page.click("#room-model")
    page.fill("[name=other]", "openai:better")
    page.keyboard.press("Enter")
    expect(page.locator("#room-model")).to_have_text("better")
    say(page, "Bram, hello.")
    expect(texts(page)).to_have_count(2)
    page.click("#open-menu")
    page.click("#open-export")
    with page.expect_download() as download:
        page.click("#export .primary")
    assert "Bram, hello." in download.value.path().read_text("utf-8")

    page.click("#open-menu")
    page.click("#remove-room")
    page.click("#answers .primary")
    expect(page.locator(".room b")).to_have_text(["cafe"])


def test_a_dropped_card_is_imported_and_a_dropped_picture_is_attached(page, api):
    api.post("/api/imports?name=oda.json", json={"name": "Oda", "first_mes": "Hello."}).raise_for_status()
    page.evaluate(DROP, ["oda.png", "image/png", list(api.get("/api/rooms/Oda/characters/Oda/card").content)])
    page.get_by_role("button", name="This room", exact=True).click()
    expect(page.locator("#room-status")).to_have_text("John, Emily, Oda")

    page.evaluate(DROP, ["cat.png", "image/png", list(png())])
    expect(page.locator(".attachment")).to_have_count(1)
    page.click("#send")
    expect(page.locator(".picture img")).to_have_js_property("naturalWidth", 40)

    log = json.dumps({"author": "Mirel", "text": "Tea?"})
    page.evaluate(DROP, ["old.jsonl", "", list(log.encode())])
    expect(texts(page)).to_have_text(["Tea?"])


def test_a_bad_file_is_named_and_the_next_is_still_imported(page):
    files = {"bad.jsonl": b"\xff\x00\x01", "good.jsonl": b'{"author": "Mirel", "text": "Tea?"}'}
    page.set_input_files(
        "#import-file", [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    )
    expect(page.locator(".toast.error")).to_contain_text("bad.jsonl")
    expect(texts(page)).to_have_text(["Tea?"])


@pytest.mark.parametrize(
    "options",
    [{"color_scheme": "light", "locale": "ja-JP"}, {"color_scheme": "dark", "locale": "ko-KR", **PHONE}],
    ids=["light desktop", "dark phone"],
)
def test_axe_finds_nothing_on_any_screen(open_page, api, model, options):
    if not os.environ.get("ZADAN_TEST_AXE"):
        pytest.skip("ZADAN_TEST_AXE does not name axe-core's axe.min.js")
    model.script = ["**Tea** or `coffee`? https://example.com", "Hush.", Error(401, "Bad key.")]
    say_and_wait(api, "John?")
    say_and_wait(api, "Psst.", to="Emily")
    api.post(f"{CAFE}/messages?wait=true", json={"text": "John, again?"})
    page = open_page(**options)
    page.evaluate(Path(os.environ["ZADAN_TEST_AXE"]).read_text("utf-8"))
    assert page.get_attribute("html", "lang") == options["locale"][:2]

    def check(shown, *clicks):
        for selector in clicks:
            page.click(selector)
        page.wait_for_selector(shown)
        found = page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")["violations"]
        assert not [(each["id"], [node["html"] for node in each["nodes"]]) for each in found], shown
        page.keyboard.press("Escape")

    page.fill("#line", "@")
    check("#completions li")
    check(".legend", "#toggle-panel")
    check("#editor[open]", "#open-menu", "#edit-cast")
    check("#models[open]", "#open-menu", "#menu [data-pick-model]")
    check("#export[open]", "#open-menu", "#open-export")
    page.evaluate("location.hash = '#/rooms'")
    check(".room")
    check("#casts .card", "#sidebar a.primary")


def test_a_chat_loads_the_modules_that_the_page_announces_and_no_others(page):
    say(page, "John, hello.")
    expect(texts(page).last).to_have_text("Okay.")
    fetched = page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    announced = page.locator("link[rel=modulepreload]").evaluate_all("all => all.map(({ href }) => href)")
    assert {name for name in fetched if name.endswith(".js")} == set(announced)
    assert not [name for name in announced if "/voice/" in name or name.endswith(("editor.js", "panel.js"))]
