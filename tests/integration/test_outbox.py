import itertools
import uuid
from typing import get_args

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st

from teranga.domain.delivery import MOVES, Receipt, Status
from teranga.domain.messages import Address
from teranga.store import conversations, outbox, sends, transcript
from teranga.store.schema import metadata

PROGRESS = ["sent", "failed", "delivered", "read"]


def new_reply(connection):
    conversation = conversations.create(connection, Address("whatsapp", uuid.uuid4().hex), 0)
    return outbox.add(connection, conversation, 0, author="bot", text="Bonjour")


def reread(connection, reply):
    return transcript.latest(connection, reply.conversation_id, 1)[0]


@given(moves=st.lists(st.sampled_from(get_args(Status)), max_size=12))
def test_a_reply_makes_only_the_listed_moves(database, moves):
    with database.write() as connection:
        reply, states = new_reply(connection), ["queued"]
        for status in moves:
            moved = outbox.move(connection, reply.seq, status, 0)
            assert bool(moved) == (status in MOVES[states[-1]])
            states += [status] if moved else []
            stored = reread(connection, reply)
            assert stored.status == states[-1]
            assert (stored.due_at is not None) == (
                stored.status in {"queued", "sending", "unknown"}
            )
    # Once it may have left, only the provider's word that it did not leads to another send.
    assert {old for old, new in itertools.pairwise(states) if new == "queued"} <= {
        "sending",
        "failed",
    }
    assert {old for old, new in itertools.pairwise(states) if new == "sending"} <= {"queued"}


@given(
    reports=st.lists(st.tuples(st.sampled_from(PROGRESS), st.booleans()), max_size=6),
    response_at=st.integers(0, 6),
)
def test_statuses_in_any_order_end_at_the_furthest(database, reports, response_at):
    with database.write() as connection:
        reply, provider_id = new_reply(connection), uuid.uuid4().hex
        outbox.move(connection, reply.seq, "sending", 0)
        events = [(status, reply.id if echoed else None, None) for status, echoed in reports]
        events.insert(response_at, ("sent", None, reply.seq))
        for status, reference, seq in events:
            sends.note(connection, Receipt("whatsapp", provider_id, status, reference), 0, seq)
        assert reread(connection, reply).status == max((e[0] for e in events), key=PROGRESS.index)


def test_the_migrations_build_the_schema_that_the_code_uses(database):
    with database.read() as connection:
        plain = {"include_name": lambda name, *_: "_words" not in (name or "")}
        assert compare_metadata(MigrationContext.configure(connection, opts=plain), metadata) == []
