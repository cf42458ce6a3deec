import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the user's own rooms, settings and keys."""
    for name in list(os.environ):
        is_setting = name.startswith("ZADAN_") and not name.startswith("ZADAN_TEST_")
        if is_setting or name.endswith(("_API_KEY", "_BASE_URL", "_API_TOKEN")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ZADAN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's sample files and data, which is not part of the project."""
    folder = os.environ.get("ZADAN_TEST_DATA")
    if not folder:
        pytest.skip("ZADAN_TEST_DATA is not set")
    return Path(folder)
