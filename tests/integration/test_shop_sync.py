import shutil

from cli.shop_sync import Mirror, Publisher
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.watched import write_whole
from teranga.store import shop_files


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_mirror_follows_the_published_folder(database, tmp_path):
    shop, copy = tmp_path / "shop", tmp_path / "copy"
    publisher, mirror = Publisher(database, shop), Mirror(database, copy)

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


def test_a_published_name_cannot_leave_the_mirror(database, tmp_path):
    with database.write() as connection:
        shop_files.replace(connection, {"knowledge/../../out": b"", str(tmp_path / "out"): b""})
    Mirror(database, tmp_path / "copy").sync()
    assert not (tmp_path / "out").exists()
