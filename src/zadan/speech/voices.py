"""Which voice each character gets."""

import itertools
import re
from collections.abc import Sequence

# Each was trained on recordings in the public domain. Piper's Japanese and Korean voices were not.
LOCAL = {
    "en": (
        "en_US-ljspeech-medium",
        "en_US-john-medium",
        "en_US-kristin-medium",
        "en_US-bryce-medium",
        "en_GB-cori-high",
        "en_US-norman-medium",
    )
}
SERVICE = ("nova", "echo", "shimmer", "onyx", "alloy", "fable")  # OpenAI's, which most others imitate.


def piper_language(voice: str | None) -> str | None:
    """Give the language of a name such as en_US-john-medium, and None for any other kind of name."""
    match = re.fullmatch(r"([a-z]{2,3})_[A-Z]{2}-\w+-(?:x_low|low|medium|high)", voice or "")
    return match[1] if match else None


def deal(
    wanted: list[str | None], language: str, chosen: Sequence[str] | None, *, is_local: bool
) -> list[str | None]:
    """Keep each wish that can be met, and deal out the other voices in the cast's order."""
    kept = [voice if piper_language(voice) == (language if is_local else None) else None for voice in wanted]
    pool = chosen if chosen is not None else LOCAL.get(language, ()) if is_local else SERVICE
    spare = itertools.cycle([voice for voice in pool if voice not in kept] or pool)
    return [voice or next(spare, None) for voice in kept]
