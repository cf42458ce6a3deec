"""What the speech models' child process can be asked to do."""

from zadan.models.local.wire import Tagged


class Check(Tagged, frozen=True):
    """Refuse a recording that is silent, too long or damaged."""

    recording: bytes


class Transcribe(Tagged, frozen=True):
    recording: bytes
    model: str
    language: str | None
    threads: int | None


class Speak(Tagged, frozen=True):
    text: str
    voice: str
    threads: int | None


type Job = Check | Transcribe | Speak
