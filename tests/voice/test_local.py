"""Whisper and Piper themselves. The first run downloads 280 MB."""

import asyncio
import io
import random
import re
import shutil
import subprocess
import sys
import wave

import pytest

from tests.support.scripted import ScriptedModel
from tests.voice.sounds import tone
from tests.web.serving import Served
from zadan import AsyncRoom, Cast, Character, InvalidInput, ModelError
from zadan.features.voice import speak, transcribe
from zadan.speech.audio import wav

pytestmark = pytest.mark.usefixtures("extra")

ANN = Character("Ann", voice="en_US-ljspeech-medium")


def room_with(*characters, language=None):
    return AsyncRoom("r", Cast(characters or [ANN], language=language), model=ScriptedModel(), db=":memory:")


def words(text):
    return re.findall(r"\w+", text.lower())


def encoded(recording, container, codec):
    import av

    file = io.BytesIO()
    with av.open(io.BytesIO(recording)) as source, av.open(file, "w", container) as target:
        stream = target.add_stream(codec, rate=48000)
        for frame in [*source.decode(audio=0), None]:
            target.mux(stream.encode(frame))
    return file.getvalue()


def test_synthesised_speech_goes_through_the_server_into_a_room(service):
    service.script = ["*clears throat* What time does the train leave in the morning?"]
    with Served(options={"model": "openai:x"}) as served:
        api, room = served.api, "/api/rooms/r"
        api.timeout = 280
        api.post("/api/rooms", json={"name": "r", "cast": "assistant"})
        api.post(f"{room}/messages?wait=true", json={"text": "Ask me something."})
        reply = api.get(f"{room}/messages").json()["messages"][-1]
        [utterance] = api.get(f"{room}/messages/{reply['id']}/utterances").json()
        sound = api.post(f"{room}/speech", json=utterance).content

        heard = api.post(f"{room}/dictation", content=encoded(sound, "webm", "libopus")).json()["text"]
        api.post(f"{room}/messages?wait=true", json={"text": heard})

    # Piper never says a line the same way twice, so the smallest Whisper may miss a word.
    said = set(words("What time does the train leave in the morning"))
    assert len(said - set(words(heard))) <= 2, heard
    assert "throat" not in heard
    assert heard in service.requests[-1].text
    assert not service.transcriptions and not service.speeches


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
async def test_whisper_writes_in_the_rooms_language():
    # In Spanish, since the smallest Whisper makes nothing of eSpeak's Korean.
    command = ["espeak-ng", "-v", "es", "-s", "150", "--stdout", "Muchas gracias por la comida."]
    recording = subprocess.run(command, capture_output=True, check=True).stdout
    async with room_with(language="es") as spanish, room_with(language="en") as english:
        assert "gracias" in await transcribe(spanish, recording)
        assert "gracias" not in await transcribe(english, recording)


@pytest.mark.parametrize(
    ("container", "codec"), [("mp3", "mp3"), ("mp4", "aac"), ("ogg", "libopus"), ("flac", "flac")]
)
def test_common_formats_are_decoded(container, codec):
    from zadan.speech.decoding import RATE, decode

    assert len(decode(encoded(tone(1), container, codec))) / RATE == pytest.approx(1, abs=0.1)


REFUSED = {
    "silent": (lambda: tone(1, loudness=0), "No speech was heard"),
    "empty": (lambda: b"", "No speech was heard"),
    "hiss": (lambda: wav(random.Random(1).randbytes(32000), 16000), "No speech was heard"),
    "long": (lambda: tone(301), "longer than 5 minutes"),
    "huge": (lambda: tone() + bytes(26 << 20), "over 25 MB"),
    "text": (lambda: b"Dear diary", "not a recording"),
    "damaged": (lambda: tone()[:20], "not a recording"),
}


@pytest.mark.parametrize("kind", REFUSED)
async def test_a_bad_recording_gets_a_clear_message(kind):
    recording, message = REFUSED[kind]
    async with room_with() as room:
        with pytest.raises(InvalidInput, match=message):
            await transcribe(room, recording())


@pytest.mark.parametrize("disguise", [b"", b"ID3\x04\0\0\0\0\0\0"])
def test_a_playlist_cannot_make_the_decoder_open_a_file(tmp_path, monkeypatch, disguise):
    from zadan.speech.decoding import decode

    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(tone())
    with pytest.raises(InvalidInput, match="not a recording"):
        decode(disguise + b"ffconcat version 1.0\nfile private.wav\n")


async def test_a_language_without_a_local_voice_says_what_to_do():
    async with room_with() as room:
        with pytest.raises(ModelError, match=r"no local voice for Korean.*\[speech\]"):
            await speak(room, await room.append("Ann", "안녕하세요"))


async def test_speaking_works_again_after_it_was_cancelled():
    async with room_with() as room:
        short = await room.append("Ann", "Hello.")
        await speak(room, short)
        speaking = asyncio.ensure_future(speak(room, await room.append("Ann", "and so on, " * 40)))
        await asyncio.wait([speaking], timeout=0.1)
        assert speaking.cancel()
        with wave.open(io.BytesIO(await speak(room, short))) as sound:
            assert 0.3 < sound.getnframes() / sound.getframerate() < 3


def test_a_program_that_can_speak_imports_none_of_the_extra():
    code = (
        "import sys, zadan.web.voice;"
        "print(sys.modules.keys() & {'av', 'ctranslate2', 'faster_whisper', 'onnxruntime', 'piper'})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
