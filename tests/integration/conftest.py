import pytest

from teranga.store.database import Database
from teranga.store.migrations import migrate
from tests.rig.site import Site


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("redis")) as site:
        site.start_redis()
        yield site.redis


@pytest.fixture
def database(tmp_path):
    database = Database(tmp_path / "teranga.db")
    migrate(database)
    yield database
    database.engine.dispose()
