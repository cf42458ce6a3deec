"""Where Whisper comes from, against a stand-in for Hugging Face."""

import shutil

import pytest

from tests.local.conftest import hub  # noqa: F401
from tests.voice.sounds import tone
from zadan import InvalidInput, ModelError, speech
from zadan.speech.child import Speech
from zadan.values.settings import Settings


@pytest.fixture
def ready_files(extra, monkeypatch):
    """Whisper tiny, as a repository that was converted beforehand holds it."""
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")  # As in the child, where this import belongs.
    from zadan.speech import whisper

    return {
        file.name: file.read_bytes() for file in whisper.find("openai/whisper-tiny", print).parent.iterdir()
    }


@pytest.fixture
def shelf(ready_files, request, tmp_path, monkeypatch):
    server = request.getfixturevalue("hub")  # Only now, since `ready_files` may need the real one.
    monkeypatch.setenv("ZADAN_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(speech, "_EARS", Speech())
    return server


async def load_default():
    notices = []
    with pytest.raises(InvalidInput, match="No speech"):  # Only a loaded model can tell that of a tone.
        await speech.transcribe(tone(), "en", Settings(threads=1), notices.append)
    return [notice.text for notice in notices if notice.kind != "progress"]


async def test_the_default_is_fetched_once_and_then_needs_no_network(shelf, ready_files):
    shelf.repositories["Systran/faster-whisper-small"] = ready_files
    [notice] = await load_default()
    assert notice.startswith("Downloading Systran/faster-whisper-small")

    shelf.paths.clear()
    assert await load_default() == []
    assert shelf.paths == []

    shutil.rmtree(shelf.cache)
    assert await load_default() == [notice]


async def test_a_refused_default_falls_back_in_one_line(shelf, ready_files):
    with pytest.raises(ModelError, match="does not have openai/whisper-small"):
        await load_default()
    shelf.repositories["openai/whisper-small"] = ready_files
    assert "so zadan uses openai/whisper-small instead" in (await load_default())[0]
