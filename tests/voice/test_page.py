"""The page in Chromium, whose fake microphone beeps."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import Hang
from tests.web.browsing import launch, say, texts, visit
from tests.web.serving import Served
from zadan import Cast, Character, Room

pytestmark = pytest.mark.usefixtures("no_extra")

MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]

# Counted in sound, since a loaded machine may record little in the same time.
UNTIL_TWO_BEEPS = """async () => {
  const [track] = (await navigator.mediaDevices.getUserMedia({ audio: true })).getTracks();
  while (track.stats.deliveredFramesDuration < 2000) await new Promise((resolve) => setTimeout(resolve, 50));
  track.stop();
}"""

# Headless Chromium has no voices of its own.
VOICES = """
window.said = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [
  { name: "Cloud", lang: "ja-JP", localService: false },
  { name: "Kyoko", lang: "ja-JP", localService: true },
  { name: "Otoya", lang: "ja-JP", localService: true },
  { name: "Far", lang: "ko-KR", localService: false },
];
speechSynthesis.speak = (line) => {
  said.push([line.voice.name, line.text]);
  document.body.dataset.said = said.length;
  line.onend();
};
"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright, *MICROPHONE)


@pytest.fixture
def enter(browser, service):
    """Open a room in a page whose interface is English. Settings are read at this point."""
    page, errors, held = browser.new_page(locale="en-US"), [], ExitStack()
    page.on("pageerror", lambda error: errors.append(error))
    page.add_init_script(VOICES)

    def enter(language=None, lines=(), **options):
        cast = Cast([Character("Aki"), Character("Bo")], language=language)
        with Room("r", cast, model="openai:x", **options) as room:
            for author, text in lines:
                room.append(author, text)
        return visit(page, held.enter_context(Served()), "r")

    with held, page:
        yield enter
    assert not errors


def read_aloud(page):
    with page.expect_response("**/utterances"):
        page.click("#read-aloud")


def listen_to_last(page):
    page.locator(".message").last.get_by_label("Listen").click()


def said(page, count):
    expect(page.locator("body")).to_have_attribute("data-said", str(count))
    return page.evaluate("said")


def test_dictation_hears_the_practice_language_and_can_be_fixed(chosen_service, enter):
    page = enter(practice="Korean", coach_model="off")
    page.fill("#line", "Aki,")
    page.click("#dictate")
    expect(page.locator("#dictation-status")).to_contain_text("Listening")
    page.evaluate(UNTIL_TWO_BEEPS)
    page.click("#dictate")
    expect(page.locator("#line")).to_have_value("Aki, 안녕하세요")
    [request] = chosen_service.transcriptions
    assert (request.body["language"], request.body["name"]) == ("ko", "speech.webm")
    assert not page.locator(".message.mine").count()

    page.keyboard.type("!")
    page.keyboard.press("Enter")
    expect(page.locator(".message.mine .text")).to_have_text("Aki, 안녕하세요!")


def test_escape_throws_a_recording_away(chosen_service, enter):
    page = enter()
    page.click("#dictate")
    expect(page.locator("#dictate")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    expect(page.locator("#dictate")).to_have_attribute("data-state", "")
    assert not chosen_service.transcriptions
    assert not page.inner_text("#notices")


def test_without_the_extra_the_button_says_how_to_install_it(enter):
    page = enter()
    page.click("#dictate")
    expect(page.locator("#notices")).to_contain_text("pip install '.[speech]'")


def test_speech_starts_before_the_reply_ends_and_stops_on_stop(chosen_service, enter):
    chosen_service.script, chosen_service.seconds = [Hang("*waves* Hello there. And")], 30
    page = enter()
    read_aloud(page)
    with page.expect_response("**/speech"):
        say(page, "Aki, hi.")
    assert [each["input"] for each in chosen_service.speeches] == ["Hello there."]
    expect(page.locator("#hush")).to_have_js_property("hidden", False)
    page.click("#stop")
    expect(page.locator("#hush")).to_have_js_property("hidden", True)


def test_a_message_is_played_again_to_its_end(chosen_service, enter):
    page = enter(lines=[("Bo", "One. Two. Three.")])
    with page.expect_response(lambda response: "Three" in (response.request.post_data or "")):
        listen_to_last(page)
    expect(page.locator("#hush")).to_be_hidden()
    assert not page.inner_text("#notices")


def test_with_no_install_each_character_has_one_of_the_browsers_local_voices(service, enter):
    service.script = ["*bows* 「いらっしゃいませ」"]
    page = enter("ja")
    read_aloud(page)
    for count, name in enumerate(["Aki", "Bo"], 1):
        say(page, f"@{name} こんにちは")
        expect(texts(page)).to_have_count(2 * count)
        said(page, count)
    assert said(page, 2) == [["Kyoko", "いらっしゃいませ"], ["Otoya", "いらっしゃいませ"]]
    assert not service.speeches


def test_an_online_voice_speaks_only_if_the_person_agrees(enter):
    page = enter("ko", lines=[("Bo", "안녕하세요")])
    listen_to_last(page)
    page.locator("#question").get_by_text("Cancel").click()
    expect(page.locator("#notices")).to_contain_text("no voice for Korean")
    assert page.evaluate("said") == []

    page.reload()
    listen_to_last(page)
    page.get_by_text("Use online voices").click()
    assert said(page, 1) == [["Far", "안녕하세요"]]
