"""How soon the page can be used in Chromium: a room of 50 messages, one of 10,000, and the Gradio example.

Both servers are already running on loopback. Each visit has a new browser profile, so nothing is cached, and
is timed in the page, from the start of navigation until the box to type in is there and, for a room, so is
its last message. Bytes are those received by then, events included. The contenders take turns, and the
figure is the median of 7 visits after one to warm up. Requests to any other host are blocked.

Gradio is installed apart from zadan's packages, unless `--gradio-python` names a Python that has both.
"""

import argparse
import statistics
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2
from playwright.sync_api import sync_playwright

from benchmarks.many_rooms import TOKEN, zadan_serve
from benchmarks.rig import PEERS_FOLDER, mock_model
from tests.web.browsing import launch
from tests.web.serving import import_lines

VISITS = 7
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
ROOT = Path(__file__).absolute().parent.parent
WATCH = """new MutationObserver(() => { if (!window.usableAt && (%s)) window.usableAt = performance.now() })
    .observe(document, {childList: true, subtree: true, attributes: true})"""
ROOM_IS_USABLE = """document.querySelector('#line')?.checkVisibility()
    && document.querySelector('#messages').textContent.includes('Line %d')"""
GRADIO_IS_USABLE = "document.querySelector('textarea:enabled')?.checkVisibility()"


def install_gradio():
    folder = PEERS_FOLDER / "gradio"
    if not (folder / "bin/gradio").exists():
        subprocess.run(["uv", "venv", "-q", "--clear", "--python", sys.executable, folder], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "-p", folder, "gradio", "-e", ROOT], check=True)
    return folder / "bin/python"


@contextmanager
def gradio_example(python, environment):
    command = [python, "-u", ROOT / "examples/gradio_chat.py"]
    folder = environment["ZADAN_HOME"]
    with subprocess.Popen(command, env=environment, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stdout if "local URL" in line).split()[-1]
        finally:
            server.terminate()


def visit(browser, address, is_usable):
    """Give the milliseconds until the page is usable, and the kilobytes that it took."""
    sizes = {}

    def grow(event):  # A stream of events never finishes, so its parts are counted.
        sizes[event["requestId"]] = sizes.get(event["requestId"], 0) + event["dataLength"]

    with browser.new_context() as profile:
        page = profile.new_page()
        network = profile.new_cdp_session(page)
        network.on("Network.dataReceived", grow)
        network.on(
            "Network.loadingFinished", lambda end: sizes.update({end["requestId"]: end["encodedDataLength"]})
        )
        network.send("Network.enable")
        page.add_init_script(WATCH % is_usable)
        page.goto(address, wait_until="commit")
        usable_at = page.wait_for_function("() => window.usableAt").json_value()
        return usable_at, sum(sizes.values()) / 1000


def measure(pages):
    with sync_playwright() as playwright:
        browser = launch(playwright, ONLY_LOOPBACK)
        visits = [[visit(browser, *page) for page in pages] for _ in range(1 + VISITS)]
    return [list(map(statistics.median, zip(*each, strict=True))) for each in zip(*visits[1:], strict=True)]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--gradio-python")
    python = parser.parse_args().gradio_python or install_gradio()
    with (
        mock_model() as environment,
        zadan_serve(environment) as (zadan, _),
        gradio_example(python, environment) as gradio,
        httpx2.Client(base_url=str(zadan), headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60) as api,
    ):
        pages = {}
        for count in (50, 10_000):
            import_lines(api, f"of{count}", count)
            pages[f"{count:,} messages"] = (
                f"{zadan}/?token={TOKEN}#/room/of{count}",
                ROOM_IS_USABLE % (count - 1),
            )
        pages["Gradio, empty"] = gradio, GRADIO_IS_USABLE
        results = measure(pages.values())
    print(f"{'':16}{'usable, ms':>12}{'KB':>8}")
    for name, (milliseconds, kilobytes) in zip(pages, results, strict=True):
        print(f"{name:16}{milliseconds:12.0f}{kilobytes:8.0f}")
    small, large, peer = (milliseconds for milliseconds, _ in results)
    print(f"10,000 against 50: {large / small:.2f}; 50 against Gradio: {small / peer:.2f}")


if __name__ == "__main__":
    main()
