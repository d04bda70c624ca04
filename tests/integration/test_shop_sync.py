import shutil

import pytest

from teranga.care import shop_sync
from teranga.care.shop_sync import ShopSync
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.watched import write_whole
from teranga.store import shop_files


@pytest.fixture(autouse=True)
def _settled(monkeypatch):
    monkeypatch.setattr(shop_sync, "has_settled", lambda _: True)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_mirror_follows_the_published_folder(database, tmp_path):
    shop, copy = tmp_path / "shop", tmp_path / "copy"
    publisher = ShopSync(database, tmp_path / "own", shop)
    mirror = ShopSync(database, copy, or_example=True)

    def carried():
        publisher.sync()
        mirror.sync()
        return contents(copy)

    assert carried()["shop.toml"] == (EXAMPLE_SHOP / "shop.toml").read_bytes()
    for name in ("shop.toml", "knowledge/é/a.md", ".env", "tools.py", "knowledge/.git/config"):
        write_whole(shop / name, b"1")
    assert carried() == {"shop.toml": b"1", "knowledge/é/a.md": b"1"}
    shutil.rmtree(shop / "knowledge")
    write_whole(shop / "knowledge" / "é", b"2")
    assert carried() == {"shop.toml": b"1", "knowledge/é": b"2"}
    shutil.rmtree(shop)
    assert len(carried()) == 2
    shop.mkdir()
    assert carried() == {}


def test_an_upload_outlives_a_redeployment_until_the_folders_own_file_changes(database, tmp_path):
    shop, prices = tmp_path / "shop", "knowledge/prix.csv"

    def deployed(name):
        ShopSync(database, tmp_path / name, shop).sync()
        return contents(tmp_path / name)

    write_whole(shop / prices, b"old")
    deployed("first")
    ShopSync(database, tmp_path / "web").change({prices: b"uploaded", "knowledge/b.md": b"b"})
    write_whole(shop / "shop.toml", b"1")
    assert deployed("second") == {prices: b"uploaded", "knowledge/b.md": b"b", "shop.toml": b"1"}
    write_whole(shop / prices, b"edited")
    assert deployed("third")[prices] == b"edited"


def test_a_published_name_cannot_leave_the_mirror(database, tmp_path):
    with database.write() as connection:
        shop_files.change(connection, {"knowledge/../../out": b"", str(tmp_path / "out"): b""})
    ShopSync(database, tmp_path / "copy").sync()
    assert not (tmp_path / "out").exists()
