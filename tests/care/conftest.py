"""Installs with no process but Redis, on which the commands' code runs inside the test."""

import shutil
from contextlib import ExitStack

import pytest

from config.settings import Settings
from teranga.app.parts import Parts
from teranga.app.processes.stack import borrowed_redis
from teranga.care.archive import reading
from teranga.cli.care.restore import restore_backup
from tests.releases import RELEASES
from tests.rig.site import clean_environment


@pytest.fixture
def install(tmp_path, request, monkeypatch):
    """Makes an empty install, or with `filled` one that holds the latest stored backup."""
    monkeypatch.setattr("os.environ", clean_environment())
    with ExitStack() as cleanup:

        def make(engine="sqlite", *, filled=False, shop=True, redis=True):
            folder = tmp_path / str(len(list(tmp_path.iterdir())))
            (folder / "shop").mkdir(parents=True)
            settings = {"data_dir": folder / "data", "shop_dir": folder / "shop" if shop else None}
            if engine == "postgresql":
                settings["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
            elif filled:
                shutil.copytree(RELEASES[0], folder, dirs_exist_ok=True)
            parts = Parts(Settings(**settings))
            cleanup.callback(parts.database.close)
            if redis:
                cleanup.enter_context(borrowed_redis(parts))
            if filled and engine == "postgresql":
                with reading(RELEASES[0] / "backup.zip") as backup:
                    restore_backup(parts, backup)
            return parts

        yield make
