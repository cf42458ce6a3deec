"""Deciding when to render a growing reply again, so that the total work is linear in its length."""

import re

# Each character that arrives pays for rendering this many. In between, the page appends plain text.
RENDERS_PER_CHARACTER = 30

_MAY_BE_MARKUP = re.compile(r"[\n*_`~\[\]()#>|\\]")


class LiveMarkdown:
    def __init__(self, text: str = "") -> None:
        self._pieces = [text]
        self._length = len(text)
        self._credit = 0
        self._has_news = False

    def add(self, piece: str) -> str | None:
        """Give the whole text if it should be rendered now."""
        self._pieces.append(piece)
        self._length += len(piece)
        self._credit += RENDERS_PER_CHARACTER * len(piece)
        self._has_news = self._has_news or bool(_MAY_BE_MARKUP.search(piece))
        if not self._has_news or self._credit < self._length:
            return None
        self._credit -= self._length
        self._has_news = False
        return "".join(self._pieces)
