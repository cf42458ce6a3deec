import pytest

from tests.support.postgres import Postgres, shared_postgres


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
