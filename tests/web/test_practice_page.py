"""Practising a language in the page, in real Chromium."""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.server import Error, Hang, text_of
from tests.web.browsing import PHONE, say, texts
from tests.web.serving import lines_of, say_and_wait

CLASS = "/api/rooms/class"
QUESTION, WRONG, RIGHT = "今日は**電車**で来ましたか。", "昨日、映画を見ます", "今日は電車で来ました。"
SHOWN = QUESTION.replace("*", "")
HELP = {
    "into English": "Did you come by <i>train</i> today?",
    "into simple, natural": "電車に乗り遅れました。",
    "Explain the meaning": "It asks how you came.",
    "Give the meaning": "train",
    "three short, different": "はい、電車です。\nいいえ、バスです。",
    "For each goal": json.dumps({"lines": {"goal 1": 1}}),
}
CENTRE_OF = """(element, word) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
  while (!walker.nextNode().data.includes(word));
  const start = walker.currentNode.data.indexOf(word);
  range.setStart(walker.currentNode, start);
  range.setEnd(walker.currentNode, start + 1);
  const { x, y, width, height } = range.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


def teacher(body):
    last = body["messages"][-1]["content"]
    if "You help a learner" in text_of(body):
        return next(answer for cue, answer in HELP.items() if cue in last)
    if "response_format" in body:
        fixed = last.replace("見ます", "見ました")
        return json.dumps({"corrected": fixed, "kind": "tense", "reason": "Yesterday needs the past tense."})
    return "오늘 영화를 봤어요?" if "of Korean" in text_of(body) else QUESTION


def prompts(model):
    return [each.text for each in model.requests if "## Language practice" in each.text]


def press(page, label):
    page.get_by_role("button", name=label, exact=True).last.click()


def click_word(page, word):
    page.mouse.click(*texts(page).first.evaluate(CENTRE_OF, word))


@pytest.fixture(autouse=True)
def classroom(api, model):
    model.script = teacher
    api.post("/api/rooms", json={"name": "class", "cast": "japanese"}).raise_for_status()
    api.patch(f"{CLASS}/practice", json={"practice": "ja", "native": "en"}).raise_for_status()


@pytest.fixture
def lesson(open_page):
    page = open_page("class")
    expect(page.locator(".aids")).to_have_count(1)
    return page


def test_one_click_starts_practice_and_a_new_level_applies_from_the_next_reply(open_page, model):
    page = open_page()
    page.click("#sidebar a.primary")
    page.select_option("#new-level", "A1")
    assert not page.evaluate("performance.getEntries().some(({ name }) => name.includes('static/practice'))")
    press(page, "Korean")
    expect(texts(page)).to_have_text(["오늘 영화를 봤어요?"])
    expect(page.locator("#coaching")).to_contain_text("Ask for a hint")
    assert page.locator(".message .author").inner_text() in model.requests[0].text
    assert "Korean, at CEFR level A1" in prompts(model)[0]
    click_word(page, "영화")
    expect(page.locator("#tray input")).to_have_value("영화를")
    press(page, "Reading")
    expect(page.locator("rt")).to_have_text(["oneul", "yeonghwareul", "bwasseoyo"])

    press(page, "Korean · A1")
    page.select_option("#practice [name=level]", "C1")
    press(page, "Save")
    expect(page.locator("#helpers .setting")).to_have_text("Korean · C1")
    say(page, "네, 봤어요.")
    expect(texts(page).nth(2)).to_have_text("오늘 영화를 봤어요?")
    assert "Korean, at CEFR level C1" in prompts(model)[-1]
    assert not any("Translate the text" in each.text for each in model.requests)

    press(page, "Korean · C1")
    press(page, "Stop practising")
    expect(page.locator(".aids, #helpers .chip")).to_have_count(0)


def test_a_mistake_is_corrected_beside_the_talk_and_a_right_line_is_not(lesson, model, api):
    say(lesson, WRONG)
    correction = lesson.locator(".mine .correction")
    expect(correction).to_contain_text("Yesterday needs the past tense.")
    say(lesson, RIGHT)
    expect(lesson.locator(".mine")).to_have_count(2)
    press(lesson, "Review")  # It waits for the coach.
    expect(lesson.locator("#tray .totals dd")).to_have_text(["0", "2", "1", "0"])
    lesson.reload()
    expect(correction.locator("del, ins")).to_have_text(["す", "した"])
    expect(lesson.locator("#message-2 .correction")).to_be_visible()
    assert WRONG in prompts(model)[-1]
    assert "見ました" not in prompts(model)[-1]


def test_help_is_asked_for_once_and_never_said_in_the_room(lesson, model, api):
    press(lesson, "Translate")
    expect(lesson.locator(".translation")).to_have_text(HELP["into English"])
    requests = []
    lesson.on("request", lambda request: request.method == "POST" and requests.append(request))
    press(lesson, "Translate")
    expect(lesson.locator(".translation")).to_be_hidden()
    press(lesson, "Translate")
    expect(lesson.locator(".translation")).to_be_visible()
    expect(texts(lesson)).to_have_text([SHOWN])
    assert not requests

    press(lesson, "Hint")
    press(lesson, "はい、電車です。")
    expect(lesson.locator("#line")).to_have_value("はい、電車です。")
    press(lesson, "How do I say…")
    lesson.keyboard.type("I missed the train\n")
    expect(lesson.locator("#line")).to_have_value("電車に乗り遅れました。")
    assert lines_of(api, "class") == [QUESTION]
    lesson.keyboard.press("Enter")
    expect(texts(lesson).nth(2)).to_have_text(SHOWN)
    assert "乗り遅れました" in prompts(model)[-1]
    assert "train" not in prompts(model)[-1]


def test_furigana_keeps_a_replys_formatting_and_its_words(lesson):
    pytest.importorskip("sudachipy")
    press(lesson, "Reading")
    expect(lesson.locator("strong rt")).to_have_text("でんしゃ")
    click_word(lesson, "電車")
    expect(lesson.locator("#tray input")).to_have_value("電車")


def test_a_word_is_explained_saved_reviewed_exported_and_counted(lesson, api):
    texts(lesson).locator("strong").select_text()
    lesson.press("#tray input", "Enter")
    expect(lesson.locator("#tray .result")).to_have_text("It asks how you came.")
    press(lesson, "Save")
    lesson.click("#tray a")
    expect(lesson.locator(".face")).to_contain_text(SHOWN)
    expect(lesson.locator("#study").get_by_text("train")).to_be_hidden()
    lesson.keyboard.press("Space")
    expect(lesson.locator(".answer")).to_contain_text("train")
    lesson.keyboard.press("4")
    expect(lesson.locator(".empty")).to_contain_text("All done")
    with lesson.expect_download() as download:
        lesson.get_by_role("link", name="CSV").click()
    assert "電車" in Path(download.value.path()).read_text("utf-8")

    lesson.get_by_role("link", name="Progress").click()
    expect(lesson.locator(".plot").last.locator("tr").last).to_contain_text("1")
    lesson.go_back()
    expect(lesson).to_have_title("Words · zadan")
    press(lesson, "Erase card: 電車")
    press(lesson, "Erase card")
    expect(lesson.locator(".card-list li")).to_have_count(0)
    assert api.get("/api/cards").json() == []
    lesson.get_by_role("link", name="New room").click()
    expect(lesson).to_have_title("zadan")


def test_escape_closes_the_help_and_leaves_a_reply_running(lesson, model):
    press(lesson, "Hint")
    expect(lesson.locator(".suggestion")).to_have_count(2)
    model.script = [reply := Hang("はい、", then="そうです。")]
    press(lesson, "Let them talk")
    expect(texts(lesson).nth(1)).to_contain_text("はい")
    stops = []
    lesson.on("request", lambda request: request.url.endswith("/stop") and stops.append(request))
    lesson.press("#line", "Escape")
    expect(lesson.locator("#tray")).to_be_hidden()
    reply.release()
    expect(texts(lesson).nth(1)).to_have_text("はい、そうです。")
    assert not stops


def test_an_ordinary_room_takes_up_a_scene_and_its_goals_are_checked(open_page, api, model):
    say_and_wait(api, "John?")
    page = open_page()
    page.click("#open-menu")
    page.click("#open-practice")
    page.select_option("#practice [name=scene]", "restaurant")
    press(page, "Start")
    expect(page.locator(".aids")).to_have_count(2)
    assert "## Role play" in prompts(model)[0]
    say_and_wait(api, "二人です。")
    press(page, "Goals")
    press(page, "Check my goals")
    expect(page.locator("#tray .met q")).to_have_text("二人です。")


def test_a_failed_opening_can_be_tried_again_and_failed_help_says_why(open_page, model):
    model.script = [Error(401, "Bad key.")]
    page = open_page("class")
    expect(page.locator(".notice.error")).to_be_visible()
    model.script = teacher
    press(page, "Try again")
    expect(page.locator(".aids")).to_have_count(1)
    model.script = ["Sorry, no."]
    press(page, "Hint")
    expect(page.locator("#tray .problem")).to_contain_text("right language")


@pytest.mark.parametrize(
    "options",
    [{"color_scheme": "light", "locale": "ja-JP"}, {"color_scheme": "dark", "locale": "ko-KR", **PHONE}],
    ids=["light desktop", "dark phone"],
)
def test_axe_finds_nothing_in_practice(open_page, api, options):
    if not os.environ.get("ZADAN_TEST_AXE"):
        pytest.skip("ZADAN_TEST_AXE does not name axe-core's axe.min.js")
    api.patch(f"{CLASS}/practice", json={"scene": "hotel"})
    page = open_page("class", **options)
    page.evaluate(Path(os.environ["ZADAN_TEST_AXE"]).read_text("utf-8"))

    def check(shown, *clicks):
        for selector in clicks:
            page.click(selector)
        page.wait_for_selector(shown)
        found = page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")["violations"]
        assert not [(each["id"], [node["html"] for node in each["nodes"]]) for each in found], shown

    check(".suggestion", ".aids button", "#helpers .chip")
    say_and_wait(api, WRONG, "class")
    api.post(f"{CLASS}/practice/words", json={"word": "電車"})
    check("#tray .correction", "#helpers .chip:nth-child(4)")
    check("#practice[open]", "#open-menu", "#open-practice")
    page.keyboard.press("Escape")
    page.evaluate("location.hash = '#/words'")
    check(".card-list", ".face", ".all-cards summary")
    page.evaluate("location.hash = '#/progress'")
    check("details[open] table", ".plot summary")
