"""CPU time to draw a streamed reply in the terminal, at 2,000 pieces and at ten times as many.

Each piece goes through the chat's own Markdown and screen, 80 columns wide, into a buffer. A ratio near 10
means that the cost is linear.
"""

import io
import time

from prompt_toolkit.data_structures import Size
from prompt_toolkit.output.vt100 import Vt100_Output

from zadan.cli.terminal.markdown import Markdown
from zadan.cli.terminal.screen import Screen

PIECES = 2000
SENTENCE = ["Here ", "is ", "a ", "**bold** ", "plan ", "for ", "*today*. "]
REPLIES = {
    "paragraphs": ("", [*SENTENCE * 8, "\n\n"]),
    "one paragraph": ("", SENTENCE),
    "Japanese": ("", ["今日は", "いい", "天気", "ですね", "🍵。"]),
    "code fence": ("```\n", ["total ", "= ", "total ", "+ ", "1\n"]),
    "unclosed marks": ("", ["*word "]),
}


def seconds(opening, cycle, count):
    screen = Screen(Vt100_Output(io.StringIO(), lambda: Size(rows=24, columns=80)))
    markdown = Markdown(screen.width)
    start = time.process_time()
    for piece in [opening, *(cycle[index % len(cycle)] for index in range(count))]:
        screen.draw(markdown.feed(piece), markdown.draft())
    screen.draw(markdown.finish())
    return time.process_time() - start


def main():
    for name, reply in REPLIES.items():
        short, long = seconds(*reply, PIECES), seconds(*reply, PIECES * 10)
        print(f"{name:16}{short * 1000:6.0f} ms{long * 1000:7.0f} ms{long / short:6.1f}x")


if __name__ == "__main__":
    main()
