import os

import platformdirs
import pytest

from tests.voice.sounds import SpeechService
from zadan import speech


@pytest.fixture
def configure(home):
    def write(**table):
        home.mkdir(exist_ok=True)
        lines = [f'{key} = "{value}"' for key, value in table.items()]
        (home / "settings.toml").write_text("\n".join(["threads = 1", "[speech]", *lines]))

    return write


@pytest.fixture
def service(monkeypatch):
    """It is the chat model's server too, and has the key, but no setting sends audio to it."""
    with SpeechService(["Okay."]) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def chosen_service(service, configure):
    configure(transcribe="openai:ears", speak="openai:mouth")
    return service


@pytest.fixture(autouse=True)
def models(home, monkeypatch):
    """The child processes outlive a test, and so must the folder that they are given."""
    folder = os.environ.get("ZADAN_TEST_MODELS") or platformdirs.user_cache_path("zadan-tests")
    monkeypatch.setenv("ZADAN_MODELS", str(folder))


@pytest.fixture
def extra(configure):
    if not speech.has_extra():
        pytest.skip("The speech extra is not installed")
    configure(transcribe="local:openai/whisper-tiny")


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr(speech, "find_spec", lambda name: None)
