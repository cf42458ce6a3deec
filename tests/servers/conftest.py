import pytest

from tests.support.postgres import Postgres, shared_postgres
from tests.support.server import ModelServer


@pytest.fixture
def url():
    """The address of a new, empty PostgreSQL database."""
    return shared_postgres().new_database()


@pytest.fixture(scope="session")
def fragile():
    """A server that tests may crash."""
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres(fragile):
    yield fragile
    if fragile.process.poll() is not None:
        fragile.start()


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr("zadan.models.transport.FIRST_WAIT", 0)
    with ModelServer() as server:
        for name, value in (server.env | {"ZADAN_MODEL": "openai:test"}).items():
            monkeypatch.setenv(name, value)
        yield server
