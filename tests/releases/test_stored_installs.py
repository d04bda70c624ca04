"""Each stored install is opened, and each stored backup restored, and the shop carries on."""

import json
import shutil
import stat

import pytest
from argon2 import PasswordHasher

from tests import releases as stored
from tests.rig.buying import orders_of
from tests.rig.waiting import until

each_release = pytest.mark.parametrize("release", stored.RELEASES, ids=lambda path: path.name)


def carries_on(site, release):
    totals = [order["total"] for order in orders_of(site, stored.BUYER)]
    assert totals == ([] if release.name == "0.1.0" else [4400])
    assert site.settled(stored.WAITING, "api")["messages"][0]["text"] == "echo en attente"

    site.write(stored.CHATTING, "echo bonjour", id=stored.FIRST_ID)
    site.ask(stored.CHATTING, "echo toujours")
    messages = site.conversation(stored.CHATTING)["messages"]
    assert [m["text"] for m in messages[::2]] == ["echo bonjour", "echo encore", "echo toujours"]
    assert len(site.meta.texts(stored.CHATTING)) == 1

    ticket = site.conversation(stored.DISPUTING)["ticket"]
    assert site.act(ticket["id"], "claim").json()["status"] == "claimed"
    assert site.sql("SELECT data FROM media") == [(stored.PHOTO,)]
    [(hashed,)] = site.sql("SELECT password_hash FROM agents WHERE name = ?", stored.AGENT)
    assert PasswordHasher().verify(hashed, stored.PASSWORD)
    site.write(stored.AGENTS_PHONE, "liste")
    until(lambda: any(f"#{ticket['id']} " in t for t in site.meta.texts(stored.AGENTS_PHONE)))
    assert site.sql("SELECT question, answer FROM lessons") == [stored.LESSON]

    site.ask(stored.REFUNDED, f"echo {stored.SECRET_WORDS} alors")
    [approval] = site.api.get("/v1/approvals?status=pending").json()["approvals"]
    site.api.post(f"/v1/approvals/{approval['id']}", json={"agent": "awa", "decision": "accept"})
    assert until(lambda: site.sql("SELECT result FROM approvals")[0][0]) == "task"
    site.settled(stored.REFUNDED)
    assert len(site.meta.texts(stored.REFUNDED)) == 2


def files_holding(folder, *texts):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [p.name for p in files if any(text.encode() in p.read_bytes() for text in texts)]


@each_release
def test_a_stored_install_opens_carries_on_and_can_forget(release, own_site):
    site = own_site(hosted=True, DATABASE_URL="")
    shutil.rmtree(site.shop)
    shutil.copytree(release, site.folder, dirs_exist_ok=True)
    for path in [site.data, *site.data.rglob("*")]:
        path.chmod(0o755)
    carries_on(site.start(), release)
    assert len(site.replies(stored.WAITING, "api")) == 1

    for name in (".", "teranga.db", "teranga.db-wal", "secret_key", "redis"):
        assert stat.S_IMODE((site.data / name).stat().st_mode) & 0o077 == 0, name

    theirs = stored.SECRET_WORDS, stored.NAME, stored.REFUNDED
    again = site.write(stored.REFUNDED, stored.SECRET_WORDS)
    site.settled(stored.REFUNDED)
    assert {name.partition(".")[0] for name in files_holding(site.data, *theirs)} == {
        "teranga",
        "appendonly",
    }
    forgotten = site.run("forget", "whatsapp", stored.REFUNDED, "--yes", "--json")
    assert json.loads(forgotten.stdout)["erased"]["approvals"] == 1, forgotten.stderr
    assert files_holding(site.data, *theirs) == []

    site.write(stored.REFUNDED, stored.SECRET_WORDS, id=again)
    site.ask(stored.REFUNDED, "echo me revoici")
    assert [m["text"] for m in site.conversation(stored.REFUNDED)["messages"]][:-1] == [
        "echo me revoici"
    ]


@each_release
def test_a_stored_backup_restores_into_a_running_postgresql_site(release, own_site, postgres):
    site = own_site(hosted=True, DATABASE_URL=postgres.new_database(), TERANGA_SHOP_DIR="")
    site.start_redis()
    site.start_web()
    site.spawn(site.program, "worker")
    restored = site.run("restore", release / "backup.zip")
    assert restored.returncode == 0, restored.stderr
    assert "restart" in restored.stdout
    assert (site.data / "secret_key").read_text() == (release / "data" / "secret_key").read_text()
    published = site.sql("SELECT data FROM shop_files WHERE name = 'shop.toml'")
    assert published == [((release / "shop" / "shop.toml").read_bytes(),)]
    carries_on(site, release)
    assert site.replies(stored.WAITING, "api") == []
    assert site.conversation(stored.WAITING, "api")["ticket"]["reason"] == "undelivered"
