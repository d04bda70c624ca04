import io
import json
import stat
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from filelock import FileLock

from teranga.app.errors import CommandError
from teranga.app.parts import Parts
from teranga.app.processes.stack import borrowed_redis, embedded_redis, redis_answers
from teranga.care.errors import CareError
from teranga.cli.care.backup import take_backup
from teranga.domain.messages import Address, Inbound
from teranga.knowledge.own_files import own_files
from teranga.store import conversations, transcript
from teranga.store.lease import STANDSTILL, Leases
from tests import releases as stored
from tests.care.contents import everything, mail, restore, sql, tables, threads
from tests.rig.waiting import until

BACKUP = stored.RELEASES[0] / "backup.zip"
WAITING = Address("api", stored.WAITING)


@pytest.fixture(autouse=True)
def _nobody_answers(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())


def shop_of(parts):
    return {name: path.read_bytes() for name, path in own_files(parts.shop_dir).items()}


def altered(tmp_path, members=(), **manifest):
    with ZipFile(BACKUP) as original, ZipFile(tmp_path / "altered", "w") as copy:
        contents = {name: original.read(name) for name in original.namelist()}
        contents["teranga-backup.json"] = json.dumps(
            json.loads(contents["teranga-backup.json"]) | manifest
        )
        for name, data in (contents | dict(members)).items():
            copy.writestr(name, data)
    return tmp_path / "altered"


def test_everything_survives_sqlite_to_postgresql_and_back(install, tmp_path):
    first, second, third = (
        install(filled=True),
        install("postgresql", shop=False),
        install(shop=False),
    )
    (first.shop_dir / ".env").write_text("OPENAI_API_KEY=secret")
    file = first.shop_dir / "saved"
    sql(first, "UPDATE sqlite_sequence SET seq = 500 WHERE name = 'messages'")  # as after erasures
    held = everything(first)
    assert all(held)
    assert any(channel == "__interrupt__" for *_, w in held[1].values() for _, channel, _ in w)

    for source, target in ((first, second), (second, third)):
        take_backup(source, file)
        restore(target, file)
        restarted = Parts(target.settings)
        assert everything(target) == held
        assert shop_of(restarted) == shop_of(first)
        assert restarted.secret_key == first.secret_key
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert not [name for name in ZipFile(file).namelist() if ".env" in name or "saved" in name]
        restarted.database.close()
    assert restarted.shop_dir == third.data_dir / "restored_shop"
    for parts in (second, third):
        with parts.database.write() as connection:
            new = conversations.create(connection, Address("api", "new"), 0)
            assert transcript.record(connection, new.id, Inbound("api", "new", "m"), 0).seq == 501


def test_a_stopped_installs_waiting_messages_are_saved(install, tmp_path):
    parts = install(filled=True, redis=False)
    assert take_backup(parts, tmp_path / "saved").waiting == 1
    assert not redis_answers(parts)


def test_up_waits_for_a_borrowed_redis_and_a_borrower_leaves_ups_alone(install, capsys):
    parts = install(redis=False)

    def up():
        with embedded_redis(parts) as [server]:
            with borrowed_redis(parts):
                pass
            return server.process.poll() is None and redis_answers(parts)

    with ThreadPoolExecutor(1) as pool:
        with borrowed_redis(parts):
            started = pool.submit(up)
            until(lambda: "Waiting" in capsys.readouterr().err)
            assert redis_answers(parts)
        assert started.result()
    assert FileLock(parts.data_dir / "redis.lock", timeout=0).acquire()


def test_backup_overwrites_only_a_backup_and_only_when_whole(install, tmp_path, monkeypatch):
    parts, file = install(filled=True), tmp_path / "out" / "saved"
    file.parent.mkdir()
    file.write_text("my accounts")
    with pytest.raises(CommandError, match="--yes"):
        take_backup(parts, file)
    assert file.read_text() == "my accounts"
    take_backup(parts, file, yes=True)
    before = file.read_bytes()

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("teranga.care.checkpoints.read", full)
    with pytest.raises(CommandError, match="No space"):
        take_backup(parts, file)
    assert list(file.parent.iterdir()) == [file]
    assert file.read_bytes() == before


def test_an_unusable_backup_changes_nothing(install, tmp_path):
    parts, whole = install(filled=True), BACKUP.read_bytes()
    before = everything(parts), shop_of(parts)
    at = ZipFile(BACKUP).getinfo("threads.jsonl").header_offset + 200
    for data in (b"", b"not a backup", whole[:-30], whole[:at] + b"????" + whole[at + 4 :]):
        (tmp_path / "bad").write_bytes(data)
        with pytest.raises(CareError, match="damaged"):
            restore(parts, tmp_path / "bad", yes=True)
    escaping = "knowledge/../../out"
    for error, changes in (
        ("newer", {"revision": "9999"}),
        ("newer", {"format": 2}),
        ("outside", {"shop_files": [escaping], "members": {f"shop/{escaping}": "x"}}),
        ("outside", {"secrets": ["../out"], "members": {"secrets/../out": "x"}}),
        ("hold together", {"members": {"tables/conversations.jsonl": ""}}),
        ("hold together", {"members": {"tables/agents.jsonl": ""}}),
    ):
        with pytest.raises((CareError, CommandError), match=error):
            restore(parts, altered(tmp_path, **changes), yes=True)
    assert (everything(parts), shop_of(parts)) == before
    assert not list(tmp_path.rglob("out"))


def test_a_backup_of_the_first_schema_restores(install, tmp_path):
    parts = install()
    row = {
        "id": 7,
        "channel": "api",
        "customer": "a",
        "version": 1,
        "settled_seq": 0,
        "created_at": 1,
    }
    members = {"tables/conversations.jsonl": json.dumps(row), "threads.jsonl": ""}
    restore(parts, altered(tmp_path, members, revision="0001", rows={"conversations": 1}))
    assert sql(parts, "SELECT id, customer, opted_out_at FROM conversations") == [(7, "a", None)]


def test_restore_asks_before_it_replaces_data_or_shop_files(install):
    with_data, with_shop = install(filled=True), install()
    sql(with_data, "UPDATE lessons SET answer = 'later'")
    (with_shop.shop_dir / "examples.csv").write_text("mine")
    for parts in (with_data, with_shop):
        before = everything(parts), shop_of(parts)
        with pytest.raises(CommandError, match="--yes"):
            restore(parts, BACKUP)
        assert (everything(parts), shop_of(parts)) == before
        restore(parts, BACKUP, yes=True)
    assert everything(with_data) == everything(with_shop)
    assert shop_of(with_data) == shop_of(with_shop)
    assert [p.read_text() for p in with_shop.shop_dir.glob(".before-restore-*/*")] == ["mine"]


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_nothing_old_is_done_again(install, tmp_path, engine):
    parts = install(engine, filled=True)
    sql(parts, "UPDATE messages SET status = 'queued', due_at = 1 WHERE seq = 2")
    sql(parts, "UPDATE messages SET status = 'sending', due_at = 1 WHERE seq = 4")
    sql(parts, "UPDATE approvals SET status = 'accepted', decided_by = 'awa', due_at = 1")
    sql(parts, "INSERT INTO events VALUES (99, 'k', 1, 'ticket.opened', '{}', 0, 1, 1)")
    take_backup(parts, tmp_path / "saved")
    # The install then handles the message that the backup holds as waiting.
    [letter] = parts.mailboxes.letters(WAITING)
    with parts.database.write() as connection:
        conversation = conversations.create(connection, WAITING, 0)
        transcript.record(connection, conversation.id, Inbound(**letter.body), letter.arrived_at)
    parts.mailboxes.remove(WAITING, [letter])

    withheld = restore(parts, tmp_path / "saved", yes=True).withheld

    assert vars(withheld) == {
        "replies_in_doubt": 2,
        "approvals_to_decide_again": [1],
        "events_dropped": 1,
    }
    assert sql(parts, "SELECT status FROM messages WHERE due_at > 1") == [("unknown",)] * 2
    assert sql(parts, "SELECT status, decided_by FROM approvals") == [("pending", None)]
    assert tables(parts)["messages"][-1]["id"] == letter.body["id"]


def test_restore_waits_for_running_turns_and_keeps_what_arrives_meanwhile(install):
    parts = install()
    leases = Leases(parts.mailboxes, seconds=60)
    turn = leases.take(Address("api", "busy"))
    with ThreadPoolExecutor(1) as pool:
        restored = pool.submit(restore, parts, BACKUP)
        until(lambda: parts.redis.exists(STANDSTILL))
        parts.mailboxes.post([Inbound("api", stored.WAITING, "meanwhile", text="allo")])
        assert leases.take(WAITING) is None
        assert not tables(parts)["messages"]
        leases.release(turn)
        restored.result()
    assert threads(parts)
    assert [letter.body["id"] for letter in mail(parts)[WAITING]] == ["waiting", "meanwhile"]
    assert leases.take(WAITING)
