"""A real model that is small enough for tests. It is fetched and converted once for each computer."""

import asyncio
import functools
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import platformdirs

from zadan.models.local import open_local, shelf

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"


@functools.cache
def tiny_model_file() -> Path:
    """Kept in ZADAN_TEST_MODELS, or else in the user's cache folder."""
    folder = os.environ.get("ZADAN_TEST_MODELS") or platformdirs.user_cache_path("zadan-tests")
    with patch.dict(os.environ, ZADAN_MODELS=str(folder)), ThreadPoolExecutor() as pool:
        if not shelf.is_ready(REPOSITORY):  # On a thread, since the caller may have a running loop.
            pool.submit(asyncio.run, open_local(REPOSITORY, threads=1).prepare(print)).result()
        return shelf.find(REPOSITORY)


def tiny_model() -> str:
    """A spec that needs no network and no setting, in this process or another."""
    return f"local:{tiny_model_file()}"
