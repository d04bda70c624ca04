from pathlib import Path

import pytest

from teranga.care import safety_copies
from teranga.care.exclusion import leased
from teranga.care.retention import RETENTION, Retention
from teranga.cli.care.backup import take_backup
from teranga.cli.care.forget import forget_customer
from teranga.domain.messages import Address, Inbound
from teranga.staff.accounts import Accounts
from teranga.store import binding, conversations
from tests import releases as stored
from tests.care.contents import everything, mail, restore, sql, tables

BACKUP = stored.RELEASES[0] / "backup.zip"
REFUNDED, WAITING = Address("whatsapp", stored.REFUNDED), Address("api", stored.WAITING)
each_engine = pytest.mark.parametrize("engine", ["sqlite", "postgresql"])


def knows_her(parts):
    held = repr(everything(parts))
    return any(text in held for text in (stored.SECRET_WORDS, stored.NAME, stored.REFUNDED))


@pytest.fixture
def blank(install, tmp_path):
    """The backup of an install that has no customer."""
    parts = install()
    Accounts(parts.database).add("Binta", "un mot de passe")
    take_backup(parts, tmp_path / "blank.zip")
    return tmp_path / "blank.zip"


@each_engine
def test_the_safety_copy_undoes_a_restore(install, blank, engine):
    parts = install(engine, filled=True)
    before = tables(parts)["messages"]
    copy = Path(restore(parts, blank, yes=True).safety_copy)
    assert (copy.parent, tables(parts)["messages"]) == (parts.data_dir / "backups", [])
    restore(parts, copy, yes=True)
    assert tables(parts)["messages"] == before


def test_safety_copies_do_not_pile_up_and_an_empty_install_needs_none(install):
    parts = install()
    assert restore(parts, BACKUP).safety_copy is None
    copies = [Path(restore(parts, BACKUP, yes=True).safety_copy)]
    (mine := copies[0].with_name("mine.zip")).touch()
    copies += [Path(restore(parts, BACKUP, yes=True).safety_copy) for _ in range(3)]
    assert sorted(mine.parent.iterdir()) == [*copies[-safety_copies.KEPT :], mine]
    restore(parts, copies[1], yes=True)
    assert copies[1].exists()


@each_engine
def test_a_forgotten_customer_stays_forgotten(install, blank, engine):
    parts = install(engine, filled=True)
    forget_customer(parts, REFUNDED)
    forget_customer(parts, WAITING)
    restore(parts, blank, yes=True)  # which takes her blank row away
    assert restore(parts, BACKUP, yes=True).still_forgotten == 1
    assert not knows_her(parts)
    assert not mail(parts)
    assert tables(parts)["media"]
    files = (path for path in parts.data_dir.rglob("*") if path.is_file())
    assert not [path for path in files if stored.SECRET_WORDS.encode() in path.read_bytes()]


def test_forget_names_the_safety_copies_that_hold_her_and_none_brings_her_back(install, blank):
    parts = install(filled=True)
    with_her, without = (restore(parts, blank, yes=True).safety_copy for _ in range(2))
    said = " ".join(forget_customer(parts, REFUNDED).beyond_reach)
    assert (with_her in said, without in said) == (True, False)
    restore(parts, Path(with_her), yes=True)
    assert not knows_her(parts)


def test_what_only_retention_erased_comes_back(install):
    parts = install(filled=True)
    sql(parts, "DELETE FROM staff_messages")
    sql(parts, "UPDATE approvals SET due_at = NULL, status = 'expired', result = NULL")
    sql(parts, "UPDATE tickets SET closed_at = 1")
    with leased(parts.mailboxes, RETENTION, print) as lease:
        Retention(parts.database, -10_000)(lease)
    assert not knows_her(parts)
    restore(parts, BACKUP, yes=True)
    assert knows_her(parts)


@each_engine
def test_opt_outs_are_only_ever_added(install, tmp_path, engine):
    parts, stop = install(engine, filled=True), "UPDATE conversations SET opted_out_at = "
    sql(parts, f"{stop} 5 WHERE customer = '{stored.CHATTING}'")
    take_backup(parts, tmp_path / "saved")
    with parts.database.write() as connection:
        conversations.create(connection, Address("whatsapp", "newcomer"), 1)
    sql(parts, f"{stop} CASE WHEN customer IN ('newcomer', '{stored.REFUNDED}') THEN 7 END")
    restore(parts, tmp_path / "saved", yes=True)
    assert dict(
        sql(parts, "SELECT customer, opted_out_at FROM conversations WHERE opted_out_at > 0")
    ) == {stored.CHATTING: 5, stored.REFUNDED: 7, "newcomer": 7}


@each_engine
def test_accounts_stay_as_the_install_has_them(install, tmp_path, engine):
    parts = install(engine, filled=True)
    accounts = Accounts(parts.database)
    accounts.add("Moussa", "ancien secret")
    ended, hers = accounts.log_in("Moussa", "ancien secret"), stored.AGENT
    sql(parts, f"UPDATE tickets SET status = 'claimed', agent = '{hers}' WHERE closed_at IS NULL")
    take_backup(parts, tmp_path / "saved")
    accounts.remove(hers)
    accounts.set_password("Moussa", "nouveau secret")
    accounts.add("Binta", "son secret")
    current = accounts.log_in("Moussa", "nouveau secret")

    assert restore(parts, tmp_path / "saved", yes=True).accounts_added == []

    assert [account.name for account in accounts.listed()] == ["Binta", "Moussa"]
    assert (accounts.logged_in(ended), accounts.logged_in(current).name) == (None, "Moussa")
    assert accounts.log_in("Moussa", "ancien secret") is None
    assert sql(parts, "SELECT id FROM tickets WHERE status = 'claimed'") == []


def test_an_account_that_only_the_backup_has_is_named_and_takes_nobodys_phone(install):
    parts = install()
    accounts = Accounts(parts.database)
    accounts.add("Binta", "son secret", f"+{stored.AGENTS_PHONE}")
    assert restore(parts, BACKUP, yes=True).accounts_added == [stored.AGENT]
    assert [account.name for account in accounts.listed() if account.whatsapp] == ["Binta"]


def test_a_rotated_secret_stays(install):
    parts = install(filled=True)
    (parts.data_dir / "secret_key").write_text("rotated")
    restored = restore(parts, BACKUP, yes=True)
    assert (parts.data_dir / "secret_key").read_text() == "rotated"
    assert ("secret_key" in restored.secrets_kept, restored.restart_needed) == (True, False)


def test_restore_binds_a_new_redis_and_leaves_the_kept_files(install):
    parts = install(filled=True)
    sql(parts, "INSERT INTO binding VALUES ('of a lost Redis')")
    sql(parts, "INSERT INTO kept_files VALUES (1, 'a.csv', 'replaced', x'00', 1)")
    restore(parts, BACKUP, yes=True)
    assert binding.pairing(parts.database, parts.redis) == "bound"
    assert sql(parts, "SELECT name FROM kept_files") == [("a.csv",)]


def test_only_a_message_that_has_left_redis_is_in_doubt_and_it_comes_back_once(install, tmp_path):
    parts = install(filled=True)
    parts.mailboxes.post([Inbound("api", stored.WAITING, "still there", text="allo")])
    take_backup(parts, tmp_path / "saved")
    parts.mailboxes.remove(WAITING, mail(parts)[WAITING][:1])
    counts = [restore(parts, tmp_path / "saved", yes=True).messages_in_doubt for _ in range(2)]
    assert counts == [1, 0]
    assert [letter.body["restored"] for letter in mail(parts)[WAITING]] == [True, False]
