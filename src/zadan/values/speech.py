"""Dictating and listening."""

from msgspec import Struct

MAX_AUDIO_BYTES = 25 << 20
MAX_AUDIO_SECONDS = 300


class SpeechSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`[speech]` in the settings. A model is `provider:name`, as a chat model is."""

    transcribe: str = "local:default"
    speak: str = "local:default"  # Or "browser".
    voices: dict[str, tuple[str, ...]] = {}  # By language: dealt out to characters that have none.


class Utterance(Struct, frozen=True, kw_only=True):
    """One sentence, as a character says it aloud."""

    text: str
    language: str
    voice: str | None  # None where only a browser has a voice for it.
    seat: int  # The speaker's place in the cast, by which a browser deals out its own voices.
    wanted: str | None  # The voice that the cast names, which a browser may have.
