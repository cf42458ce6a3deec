"""Messages and prompts as plain text."""

from collections.abc import Iterable

from zadan.values.cast import Cast
from zadan.values.corrections import Correction
from zadan.values.messages import Message
from zadan.values.prompt import Prompt

HELP_COLUMN = 20


def whisper_mark(message: Message, cast: Cast) -> str:
    """Say whom a whisper reached. A line that was said aloud gets no mark."""
    if not message.whisper:
        return ""
    hearers = (message.audience or frozenset()) - {message.author_id}
    names = [each.name for each in cast.characters if each.id in hearers]
    return f" (whisper to {', '.join(names)})" if names else " (whisper)"


def status_mark(message: Message) -> str:
    return {"complete": "", "interrupted": "[interrupted]", "failed": "[failed]"}[message.status]


def excerpt(text: str, around: str = "", length: int = 100) -> str:
    """Shorten `text` to one line, which has `around` in it if `text` does."""
    text = " ".join(text.split())
    found = text.lower().find(around.lower())
    start = max(min(found - length // 4, len(text) - length), 0)
    end = start + length
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def numbered(lines: Iterable[Message], cast: Cast, *, whole: bool = False) -> str:
    """List messages with their ids. Later lines are indented, so that none passes for another message."""

    def row(line: Message) -> str:
        text = "\n    ".join(line.text.splitlines()) if whole else excerpt(line.text)
        parts = [text, *(f"[picture: {picture.name}]" for picture in line.pictures), status_mark(line)]
        return f"#{line.id} {line.author}{whisper_mark(line, cast)}: {' '.join(filter(None, parts))}"

    return "\n".join(map(row, lines))


def help_text(rows: Iterable[tuple[str, str]]) -> str:
    """Set each command's usage beside what it does, or above that if it is long."""
    return "\n".join(
        f"{usage:<{HELP_COLUMN}}{text}"
        if len(usage) < HELP_COLUMN - 1
        else f"{usage}\n{'':<{HELP_COLUMN}}{text}"
        for usage, text in rows
    )


def prompt_text(prompt: Prompt) -> str:
    parts = [("system", prompt.system), *((turn.role, turn.text) for turn in prompt.turns)]
    parts += [("end of the last turn, not cached", prompt.tail), ("start of the reply", prompt.prefill)]
    sections = ", ".join(f"{name} {tokens:,}" for name, tokens in prompt.sections.items() if tokens)
    shown = [f"── {title} ──\n{text}" for title, text in parts if text]
    return "\n\n".join([*shown, f"About {prompt.tokens:,} tokens: {sections}"])


def correction_text(correction: Correction) -> str:
    """Give the right line, then what changed and why."""
    changes = ((each.old.strip(), each.new.strip()) for each in correction.pieces if each.old != each.new)
    shown = (f"{old} → {new}" if old and new else f"+{new}" if new else f"−{old}" for old, new in changes)
    return f"✎ {' '.join(correction.corrected.split())}  ({', '.join(shown)}) {correction.reason}".rstrip()
