"""Counting tokens without a tokenizer, which would cost more to load than a reply takes."""

import string

_PLAIN = (string.ascii_letters + " ").encode()


def count_tokens(text: str) -> int:
    """Estimate on the high side for today's multilingual tokenizers.

    An English letter is a quarter of a token, a digit or a mark most of one, and a Japanese or
    Korean character, which takes three bytes, one and a fifth.
    """
    encoded = text.encode(errors="replace")
    other_bytes = len(encoded.translate(None, _PLAIN))
    narrow = len(text.encode("ascii", errors="ignore"))
    letters, wide_bytes = len(encoded) - other_bytes, len(encoded) - narrow
    return int(letters * 0.24 + (narrow - letters) * 0.8 + wide_bytes * 0.4 + 0.99)


def clip(text: str, tokens: int) -> str:
    """Cut the middle out of a text that is longer than `tokens`, and mark the gap."""
    if 2 * len(text) <= tokens:  # No character counts for as much as two.
        return text
    clipped, keep = text, len(text)
    while keep and (size := count_tokens(clipped)) > tokens:
        keep = max(0, min(keep - 1, keep * tokens // size - 8))
        ending = keep // 3
        clipped = f"{text[: keep - ending]} […] {text[len(text) - ending :]}"
    return clipped
