"""CPU time to draw a streamed reply in the page, at 2,000 words and at ten times as many.

A mock model sends a word each millisecond, through `zadan serve`, to Chromium. The browser's figure is its
main thread's time in scripts, styles and layout, from the DevTools performance metrics. The server's is its
whole process's. Both run from sending the line until the finished reply is drawn, in a new room, after one
reply to warm up. A ratio of 10 or less means that the cost is linear.

The page limits its drawing by the clock, so the run is sound only if the elapsed time's ratio is near 10 too,
as it is on a quiet machine.
"""

import argparse
import os
import tempfile
import time
from itertools import cycle, islice

import httpx2
from playwright.sync_api import sync_playwright

from benchmarks.many_rooms import TOKEN, zadan_serve
from tests.support.server import ModelServer, Text
from tests.web.browsing import launch, say

WORDS = 2000
PACE = 0.001
LAST_WORD = "Finis"
METRICS = ["ScriptDuration", "RecalcStyleDuration", "LayoutDuration"]
SENTENCE = ["Here ", "is ", "a ", "**bold** ", "plan ", "for ", "us ", "to ", "try ", "today. "]
REPLIES = {
    "paragraphs": ("", [*SENTENCE * 6, "Yes.\n\n"]),
    "one paragraph": ("", SENTENCE),
    "Japanese": ("", ["今日は", "とても", "**いい**", "天気", "ですね", "🍵。"]),
    "code block": ("```\n", ["total ", "= ", "total ", "+ ", "1\n"]),
}
NEXT_FRAME = "new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"


def seconds(browser, address, server):
    """Give the CPU time of the browser and of the server, and the elapsed time, for one reply."""
    headers = {"Authorization": f"Bearer {TOKEN}"}
    room = httpx2.post(f"{address}/api/rooms", json={}, headers=headers).raise_for_status().json()
    with browser.new_page() as page:
        page.goto(f"{address}/?token={TOKEN}#/room/{room['name']}")
        page.wait_for_selector("#room-faces .avatar")
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def used():
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            drawing = sum(each["value"] for each in metrics if each["name"] in METRICS)
            return drawing, sum(server.cpu_times()[:2]), time.perf_counter()

        before = used()
        say(page, "John?")
        page.wait_for_function("() => document.querySelector('#announcer p')", polling=200, timeout=600_000)
        page.evaluate(NEXT_FRAME)
        after = used()
        assert page.locator(".text").last.text_content().strip().endswith(LAST_WORD), "The reply was cut."
        return [end - start for start, end in zip(before, after, strict=True)]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("replies", nargs="*", choices=REPLIES)
    names = parser.parse_args().replies or REPLIES
    with (
        tempfile.TemporaryDirectory() as home,
        ModelServer() as model,
        zadan_serve(os.environ | model.env | {"ZADAN_HOME": home}) as (address, server),
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)

        def measure(opening, words, count):
            model.script = [Text(opening, *islice(cycle(words), count), LAST_WORD, pace=PACE)]
            return seconds(browser, address, server)

        measure("", SENTENCE, 100)
        print(f"{'':16}{'browser':>26}{'server':>26}{'elapsed':>26}")
        for name in names:
            pairs = zip(measure(*REPLIES[name], WORDS), measure(*REPLIES[name], 10 * WORDS), strict=True)
            cells = (
                f"{short * 1000:7.0f} ms{long * 1000:7.0f} ms{long / short:5.1f}x" for short, long in pairs
            )
            print(f"{name:16}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
