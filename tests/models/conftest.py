from contextlib import ExitStack

import pytest

from tests.support.asking import model_at
from tests.support.server import ModelServer


@pytest.fixture
def served(monkeypatch):
    """Start a scripted server, and give it with a model that points at it."""
    monkeypatch.setattr("zadan.models.transport.FIRST_WAIT", 0)
    with ExitStack() as stack:

        def serve(script=("Okay.",), spec="openai:test", *, pages=None, debug=None):
            server = stack.enter_context(ModelServer(script, pages=pages))
            return server, model_at(server, monkeypatch, spec, debug)

        yield serve
