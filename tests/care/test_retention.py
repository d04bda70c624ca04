import shutil

import pytest

from teranga.care.retention import RETENTION, Retention
from teranga.domain.messages import Address
from teranga.store.lease import Leases
from tests import releases as stored
from tests.care.contents import sql, tables, threads
from tests.rig.site import TERANGA
from tests.rig.waiting import until
from worker.intake import read_situation


def erase_older_than(days, parts):
    leases = Leases(parts.mailboxes, seconds=60)
    Retention(parts.database, days)(lease := leases.take(RETENTION))
    leases.release(lease)


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_what_is_old_goes_unless_it_is_unfinished(install, engine):
    parts = install(engine, filled=True)
    for table in ("messages", "tickets", "approvals"):
        sql(parts, f"UPDATE {table} SET created_at = 1")
    sql(parts, f"UPDATE messages SET created_at = {parts.database.now()} WHERE seq IN (3, 4)")
    sql(parts, "UPDATE messages SET status = 'queued', due_at = 1 WHERE seq = 2")
    before = tables(parts)
    erase_older_than(30, parts)
    assert tables(parts) == before  # an unsent reply, an open ticket and a pending approval

    sql(parts, "UPDATE messages SET status = 'sent', due_at = NULL WHERE seq = 2")
    sql(parts, "UPDATE tickets SET status = 'closed', closed_at = 2")
    sql(parts, "UPDATE approvals SET status = 'expired', due_at = NULL")
    sql(parts, f"UPDATE conversations SET opted_out_at = 1 WHERE customer = '{stored.REFUNDED}'")
    before = tables(parts)
    erase_older_than(None, parts)
    assert tables(parts) == before
    erase_older_than(30, parts)

    after = tables(parts)
    assert [message["seq"] for message in after["messages"]] == [3, 4]
    assert after["tickets"] == after["approvals"] == after["media"] == []
    assert not threads(parts)
    named = "SELECT customer, name FROM conversations WHERE channel = 'whatsapp' ORDER BY id"
    assert sql(parts, named) == [(stored.CHATTING, None), (stored.REFUNDED, None)]
    with parts.database.read() as connection:
        address = Address("whatsapp", stored.CHATTING)
        assert read_situation(connection, address, [stored.FIRST_ID], 0).recorded == {
            stored.FIRST_ID
        }


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_lesson_outlives_its_messages_and_stays_hers_while_she_is_known(install, engine):
    parts = install(engine, filled=True)
    sql(parts, "UPDATE lessons SET conversation_id = 1, created_at = 1")
    sql(parts, f"UPDATE messages SET created_at = {parts.database.now()}")
    sql(parts, "UPDATE messages SET created_at = 1 WHERE seq = 1")
    erase_older_than(30, parts)
    assert sql(parts, "SELECT conversation_id FROM lessons") == [(1,)]
    sql(parts, "UPDATE messages SET created_at = 1")
    erase_older_than(30, parts)
    assert sql(parts, "SELECT conversation_id FROM lessons") == [(None,)]


def test_a_worker_applies_the_setting(own_site):
    site = own_site(DATABASE_URL="", TERANGA_RETENTION_DAYS="36000", hosted=True)
    shutil.copy(stored.RELEASES[0] / "data" / "teranga.db", site.data)
    site.sql("UPDATE messages SET created_at = -2e9 WHERE seq = 1")
    site.start_redis()
    site.wait_for(site.spawn(TERANGA, "worker"))
    until(lambda: site.sql("SELECT min(seq) FROM messages") == [(2,)])
