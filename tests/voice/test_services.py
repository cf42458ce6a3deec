import io
import json
import subprocess
import sys
import wave

import pytest

from tests.support.server import Error, Hang
from tests.voice.sounds import tone
from tests.web.serving import Served
from zadan import AsyncRoom, Cast, Character, InvalidInput, ModelError, Room
from zadan.features.voice import speak, transcribe
from zadan.speech.voices import LOCAL, deal

CAST = [Character("Ann"), Character("Ben", voice="nova"), Character("Cho", voice="en_US-john-medium")]


def room_in(language=None, **options):
    return AsyncRoom("r", Cast(CAST, language=language), model="openai:x", db=":memory:", **options)


@pytest.mark.parametrize(
    ("cast_language", "options", "told"),
    [("ja", {"practice": "Korean"}, "ko"), ("ja-JP", {}, "ja"), (None, {}, None)],
)
async def test_recognition_is_told_the_practice_language_or_else_the_casts(
    chosen_service, cast_language, options, told
):
    async with room_in(cast_language, **options) as room:
        assert await transcribe(room, tone()) == "안녕하세요"
        assert await room.messages() == []
    [request] = chosen_service.transcriptions
    assert request.body.pop("language", None) == told
    assert request.body == {"model": "ears", "name": "speech.wav", "file": tone()}
    assert request.headers["Authorization"].endswith(chosen_service.env["OPENAI_API_KEY"])


async def test_each_character_says_only_its_spoken_words_in_its_own_voice(chosen_service):
    async with room_in("ja") as room:
        for character in CAST:
            await speak(room, await room.append(character.name, "*bows* 「いらっしゃいませ」"))
    assert {(each["model"], each["input"]) for each in chosen_service.speeches} == {
        ("mouth", "いらっしゃいませ")
    }
    assert [each["voice"] for each in chosen_service.speeches] == ["echo", "nova", "shimmer"]


def test_local_voices_differ_and_stay_when_someone_joins():
    wanted = [None, LOCAL["en"][0], "nova", "de_DE-thorsten-medium"]
    dealt = deal(wanted, "en", None, is_local=True)
    assert dealt[1] == wanted[1]
    assert len(set(dealt) & set(LOCAL["en"])) == 4
    assert deal([*wanted, None], "en", None, is_local=True)[:4] == dealt
    assert deal(wanted, "ko", None, is_local=True) == [None] * 4
    assert deal([None], "ko", ["ko_KR-kss-medium"], is_local=True) == ["ko_KR-kss-medium"]


async def test_a_key_alone_sends_no_audio_away(service, no_extra):
    async with room_in() as room:
        with pytest.raises(ModelError, match=r"pip install '\.\[speech\]'"):
            await transcribe(room, tone())
        with pytest.raises(ModelError, match=r"pip install '\.\[speech\]'"):
            await speak(room, await room.append("Ann", "Hello."))
    assert not service.transcriptions and not service.speeches


async def test_silence_is_not_sent_to_a_service(extra, chosen_service):
    async with room_in() as room:
        with pytest.raises(InvalidInput, match="No speech"):
            await transcribe(room, tone(loudness=0))
    assert not chosen_service.transcriptions


@pytest.mark.parametrize(
    ("refusal", "message"),
    [
        (Error(401), "rejected the API key in OPENAI_API_KEY"),
        (Error(404, "No such model."), r"No such model. Check \[speech\]"),
        (Error(200, b"<html>"), "sent no (transcription|WAV)"),
    ],
)
async def test_a_services_failure_names_the_remedy(chosen_service, no_extra, refusal, message):
    chosen_service.refusal = refusal
    async with room_in() as room:
        with pytest.raises(ModelError, match=message):
            await transcribe(room, tone())
        with pytest.raises(ModelError, match=message):
            await speak(room, await room.append("Ann", "Hello."))


def test_speech_starts_at_the_first_sentence_and_stops_on_stop(chosen_service):
    chosen_service.script = [Hang("*waves* Hello there. ", "And now for")]
    with Served(options={"model": "openai:x"}) as served:
        served.api.post("/api/rooms", json={"name": "r", "cast": "assistant"})
        with served.api.stream("GET", "/api/rooms/r/utterances") as response:
            lines = response.iter_lines()
            assert next(lines).startswith("retry")
            said = (json.loads(line[6:]) for line in lines if line.startswith("data: "))
            served.api.post("/api/rooms/r/messages", json={"text": "Hi."})
            assert next(said) is None  # The person's line stops whatever was being said.
            first = next(said)
            assert first["text"] == "Hello there."
            served.api.post("/api/rooms/r/stop")
            assert next(said) is None
        assert served.api.post("/api/rooms/r/speech", json=first).content == tone(0.05)
        assert served.api.post("/api/rooms/r/speech", json=first | {"voice": "../x"}).status_code == 400


def test_the_terminal_saves_a_reply_and_writes_down_a_file(chosen_service, tmp_path):
    def zadan(*arguments):
        command = [sys.executable, "-m", "zadan", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")

    with Room("r", CAST, model="openai:x") as room:
        room.append("Ben", "One. Two.")
    zadan("speak", "r", "ben.wav")
    with wave.open(io.BytesIO((tmp_path / "ben.wav").read_bytes())) as sound:
        assert sound.getnframes() / sound.getframerate() == 2 * chosen_service.seconds
    assert zadan("transcribe", "r", "ben.wav") == "안녕하세요\n"
