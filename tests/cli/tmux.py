"""A real terminal to type into."""

import re
import shlex
import subprocess
import sys
import time
import uuid

PROMPT = r"^User:\s*\Z"


class Terminal:
    def __init__(self):
        self._name = f"zadan-test-{uuid.uuid4().hex}"

    def tmux(self, *arguments, input=None):
        command = ["tmux", "-u", "-f", "/dev/null", "-L", self._name, *arguments]
        return subprocess.run(command, input=input, capture_output=True, encoding="utf-8").stdout

    def open(self, *arguments, columns=80, rows=24):
        command = shlex.join([sys.executable, "-m", "zadan", "chat", "cafe", *arguments])
        self.tmux(
            "new", "-d", "-x", str(columns), "-y", str(rows), f"{command}; echo status $?; stty -a; cat"
        )
        return self.wait(PROMPT)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", "-S", "-2000", *options)

    def wait(self, pattern):
        deadline = time.monotonic() + 30
        while not re.search(pattern, screen := self.screen(), re.MULTILINE | re.DOTALL):
            assert time.monotonic() < deadline, screen
            time.sleep(0.03)
        return screen

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def paste(self, text):
        self.tmux("load-buffer", "-", input=text)
        self.tmux("paste-buffer", "-p")
