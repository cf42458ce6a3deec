"""Working out what "tomorrow morning", 「来週の金曜」 or "모레" means, since models get it wrong.

Each language's file lists words and the facts that they state (`words.Facts`). `scan` collects the facts
of a phrase, `days` and `hours` interpret them, and `resolve` puts the two ends of a range together.
"""

from zadan.decisions.dates.scan import as_said, mentions_a_time
from zadan.decisions.dates.spans import Span, resolve
from zadan.decisions.dates.words import Unclear

__all__ = ["Span", "Unclear", "as_said", "mentions_a_time", "resolve"]
