import base64
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import Column, ForeignKey, Table, Text, insert

from teranga.app.errors import CommandError
from teranga.care.export import export
from teranga.cli.care.forget import forget_customer
from teranga.domain.messages import Address, Inbound
from teranga.store import schema
from teranga.store.lease import Leases
from tests import releases as stored
from tests.care.contents import everything, mail, sql, tables, threads
from tests.rig.waiting import until
from worker.intake import read_situation

DISPUTING, REFUNDED = (Address("whatsapp", c) for c in (stored.DISPUTING, stored.REFUNDED))


def exported(parts, address):
    export(address, parts.database, parts.mailboxes, out := io.StringIO())
    return json.loads(out.getvalue())


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_export_and_forget_cover_one_customer_and_no_other(install, engine):
    parts = install(engine, filled=True)
    parts.mailboxes.post([Inbound("whatsapp", stored.REFUNDED, "late", text="et alors ?")])
    other, theirs = exported(parts, DISPUTING), exported(parts, REFUNDED)
    assert [base64.b64decode(file["data"]) for file in other["media"]] == [stored.PHOTO]
    assert stored.SECRET_WORDS not in json.dumps(other)
    assert theirs["conversation"]["name"] == stored.NAME
    assert [len(theirs[kind]) for kind in ("messages", "approvals", "waiting", "media")] == [
        2,
        1,
        1,
        0,
    ]

    forget_customer(parts, REFUNDED)

    left = repr(everything(parts))
    assert not [
        text for text in (stored.SECRET_WORDS, stored.NAME, stored.REFUNDED) if text in left
    ]
    assert len(threads(parts)) == 2
    assert exported(parts, DISPUTING) == other
    ids = [theirs["messages"][0]["id"], "late"]
    with parts.database.read() as connection:
        assert read_situation(connection, REFUNDED, [*ids, "new"], 0).recorded == set(ids)
        assert not read_situation(connection, DISPUTING, ids, 0).recorded
    with pytest.raises(CommandError, match="nothing is held"):
        forget_customer(parts, REFUNDED)


def test_forget_clears_a_stopped_installs_waiting_message_from_the_files(install):
    parts = install(filled=True, redis=False)

    def on_disk():
        return b"".join(p.read_bytes() for p in parts.data_dir.rglob("*") if p.is_file())

    assert b"en attente" in on_disk()
    assert forget_customer(parts, Address("api", stored.WAITING)).erased == {"waiting": 1}
    assert b"en attente" not in on_disk()
    assert stored.WAITING.encode() not in on_disk()


def test_forget_waits_for_the_running_turn(install, capsys):
    parts = install(filled=True)
    leases = Leases(parts.mailboxes, seconds=60)
    turn, before = leases.take(DISPUTING), (tables(parts), mail(parts))
    with ThreadPoolExecutor(1) as pool:
        forgotten = pool.submit(forget_customer, parts, DISPUTING)
        until(lambda: "Waiting for a worker" in capsys.readouterr().err)
        assert (tables(parts), mail(parts)) == before
        leases.release(turn)
        assert forgotten.result().erased["media"] == 1


def test_a_table_added_later_is_exported_and_erased(install):
    parts = install(filled=True)
    links = Column("ticket_id", ForeignKey("tickets.id")), Column("seq", ForeignKey("messages.seq"))
    later = Table("later", schema.metadata, *links, Column("text", Text))
    try:
        later.create(parts.database.engine)
        with parts.database.write() as connection:
            rows = [
                {"ticket_id": 1, "seq": None, "text": "theirs"},
                {"ticket_id": None, "seq": 1, "text": "not"},
            ]
            connection.execute(insert(later), rows)
        assert exported(parts, DISPUTING)["later"] == rows[:1]
        forget_customer(parts, DISPUTING)
    finally:
        schema.metadata.remove(later)
    assert sql(parts, "SELECT text FROM later") == [("not",)]
