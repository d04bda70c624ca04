import pytest

from teranga.store.database import SqliteDatabase
from teranga.store.migrations import migrate
from teranga.store.postgres import PostgresDatabase
from tests.rig.site import Site


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("redis")) as site:
        site.start_redis()
        yield site.redis


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    if request.param == "sqlite":
        database = SqliteDatabase(tmp_path / "teranga.db")
    else:
        database = PostgresDatabase(request.getfixturevalue("postgres").new_database())
    migrate(database)
    yield database
    database.close()
