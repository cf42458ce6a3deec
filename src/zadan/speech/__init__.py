"""Speech to text and text to speech, on this computer or through a service that the user has named.

The local models run in child processes, so they never hold up the event loop, Ctrl-C always works, and
this process imports none of the `speech` extra.
"""

from importlib.util import find_spec

from zadan.models.servers import Server, find_server, split_spec
from zadan.speech import audio, voices
from zadan.speech.child import Speech
from zadan.speech.jobs import Check, Speak, Transcribe
from zadan.values.errors import InvalidInput, ModelError, how_to_install
from zadan.values.events import Report
from zadan.values.settings import Settings

NEEDS_EXTRA = f"needs the speech extra, on Python 3.14. {how_to_install('speech')}"

_EARS, _MOUTH = Speech(), Speech()  # Apart, so that a long download for one does not stop the other.


def has_extra() -> bool:
    return all(map(find_spec, ("faster_whisper", "piper")))


def check_recogniser(settings: Settings) -> None:
    """Raise if dictating can't work, so that the person hears of it before they speak."""
    if not _service(settings.speech.transcribe, settings)[0] and not has_extra():
        raise ModelError(f"Dictation {NEEDS_EXTRA}")


async def transcribe(recording: bytes, language: str | None, settings: Settings, report: Report) -> str:
    """Without a `language`, the model detects it."""
    check_recogniser(settings)
    container = audio.container_of(recording)
    server, model = _service(settings.speech.transcribe, settings)
    if server:
        from zadan.speech import service

        if has_extra():  # A service charges for silence, and may invent words for it.
            await _EARS.ask(Check(recording), report)
        text = await service.transcribe(server, model, recording, container, language)
    else:
        job = Transcribe(recording, model, language, settings.threads)
        text = (await _EARS.ask(job, report)).decode()
    if not any(map(str.isalnum, text)):
        raise InvalidInput(audio.SILENT)
    return text.strip()


def voices_for(language: str, wanted: list[str | None], settings: Settings) -> list[str | None]:
    """Give each of a cast the voice that it wants, or one of its own, or None if there are none here."""
    if settings.speech.speak == "browser":
        return [None] * len(wanted)
    is_local = _service(settings.speech.speak, settings)[0] is None
    if is_local and not has_extra():
        return [None] * len(wanted)
    return voices.deal(wanted, language, settings.speech.voices.get(language), is_local=is_local)


async def speak(text: str, voice: str, settings: Settings, report: Report) -> bytes:
    """Give a WAV file."""
    server, model = _service(settings.speech.speak, settings)
    if not server:
        return await _MOUTH.ask(Speak(text, voice, settings.threads), report)
    from zadan.speech import service

    return await service.speak(server, model, text, voice)


def _service(spec: str, settings: Settings) -> tuple[Server | None, str]:
    provider, model = split_spec(spec, settings)
    if provider == "local":
        return None, model
    server = find_server(provider, settings)
    server.check()
    return server, model
