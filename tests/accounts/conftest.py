import pytest

from tests.accounts.community import Community
from tests.support.postgres import BOTH, location_of
from tests.web.conftest import browser, model  # noqa: F401


@pytest.fixture(params=BOTH)
def db(request, tmp_path):
    return str(location_of(request.param, tmp_path / "zadan.db"))


@pytest.fixture
def server(db, model):  # noqa: F811
    with Community(db=db) as community:
        yield community


@pytest.fixture
def owner(server):
    return server.api


@pytest.fixture
def ana(server):
    return server.person("Ana")


@pytest.fixture
def ben(server):
    return server.person("Ben")
