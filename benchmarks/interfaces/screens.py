"""The interfaces that people use: the chat on a pseudo-terminal, and the page in Chromium."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
from contextlib import closing
from functools import partial

from playwright.sync_api import sync_playwright

from benchmarks.interfaces.homes import FACT, QUESTION, REPLIES
from benchmarks.interfaces.programs import finding
from benchmarks.many_rooms import TOKEN, zadan_serve
from benchmarks.rig import LAST_WORD
from tests.web.browsing import launch, say

PATIENCE = 30
# A new prompt turns bracketed paste on before it is drawn, which one that is only drawn again does not.
NEW_PROMPT = re.compile(rb"\x1b\[\?2004h(?:\x1b\[[?\d;]*[a-zA-Z]|\s)*User:")

LAST_MESSAGE = "[...document.querySelectorAll('#messages .message')].at(-1)"
IS_ANSWERED = f"""(earlier) => {{
    const last = {LAST_MESSAGE};
    return last && last.id !== earlier && !document.querySelector('#messages [aria-busy=true]')
        && last.textContent.includes('{LAST_WORD}');
}}"""


class Chat:
    def __init__(self, environment, room):
        self._screen, device = pty.openpty()
        termios.tcsetwinsize(device, (24, 80))
        self._process = subprocess.Popen(
            [sys.executable, "-m", "zadan", "chat", room],
            env=environment | {"TERM": "xterm-256color", "PROMPT_TOOLKIT_NO_CPR": "1"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), device),
        )
        os.close(device)
        self.opening = self._until_the_prompt()

    def enter(self, line):
        os.write(self._screen, f"{line}\r".encode())
        return self._until_the_prompt()

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._screen)

    def _until_the_prompt(self):
        shown = bytearray()
        while not NEW_PROMPT.search(shown[-2000:]):
            assert select.select([self._screen], [], [], PATIENCE)[0], shown[-500:]
            shown += os.read(self._screen, 1 << 16)
        return shown.decode()


def terminal(environment, size):
    def resume():
        with closing(Chat(environment, "english")) as chat:
            return chat.opening

    for label, varied, room, line in REPLIES:
        with closing(Chat(environment, room)) as chat:
            yield label, varied, finding(LAST_WORD, chat.enter, line)
    yield "resume", "messages", finding(LAST_WORD, resume)
    with closing(Chat(environment, "english")) as chat:
        yield "/log", "messages", finding(LAST_WORD, chat.enter, "/log")
        yield "/retry", "messages", finding(LAST_WORD, chat.enter, "/retry")
        yield "/usage", "messages", finding("token", chat.enter, "/usage")
        yield "/prompt", "messages", finding("Pancake", chat.enter, f"/prompt John {QUESTION}")


def page(environment, size):
    def enter(room):
        tab.goto("about:blank")
        tab.goto(f"{address}/?token={TOKEN}#/room/{room}")
        tab.wait_for_function(f"() => {LAST_MESSAGE} && document.querySelector('#rooms .room')")

    def reply(line):
        earlier = tab.evaluate(f"{LAST_MESSAGE}.id")
        say(tab, line)
        tab.wait_for_function(IS_ANSWERED, arg=earlier)

    def search():
        tab.fill("#search", "")
        result.wait_for(state="detached")
        tab.fill("#search", "Pancake")
        result.wait_for()

    def go_to_the_result():
        enter("group")
        search()
        result.click()
        tab.locator(".message.found", has_text=FACT).wait_for()

    with zadan_serve(environment) as (address, _), sync_playwright() as playwright:
        tab = launch(playwright).new_page()
        tab.set_default_timeout(PATIENCE * 1000)
        result = tab.locator(".room.found", has_text=FACT)
        for label, varied, room, line in REPLIES:
            enter(room)
            yield label, varied, partial(reply, line)
        yield "open a room", "messages", partial(enter, "english")
        yield "open, with the list of rooms", "rooms", partial(enter, "group")
        yield "clear the search, and search", None, search
        yield "open, search, go to an old line", "messages", go_to_the_result
