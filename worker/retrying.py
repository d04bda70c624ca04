"""Runs again, at staff's wish, a turn that crashed. Its messages are already in the transcript."""

from collections.abc import Collection
from dataclasses import replace

from teranga.domain.messages import Inbound
from teranga.review import ownership
from teranga.store import explanations, tickets, transcript
from teranga.store.lease import MAX_LETTERS_A_TURN, MAX_TRIES, Lease
from worker.commit import Commit
from worker.deciding import Decider, Run
from worker.intake import read_situation
from worker.media import Arrival


def run_again(decider: Decider, lease: Lease, agent: str, approve: Collection[str]) -> None:
    """Once it has answered, its crash is no longer on record, so a second wish does nothing."""
    database, address = decider.database, lease.address
    with database.read() as connection:
        situation = read_situation(connection, address, [], database.now())
        if not (hers := situation.conversation) or hers.opted_out_at or lease.tries > MAX_TRIES:
            return
        if not (crash := explanations.last_crash(connection, hers.id, hers.settled_seq)):
            return
        since = transcript.following(connection, hers.id, crash.first_seq - 1, MAX_LETTERS_A_TURN)
    said = [message for message in since if message.author == "customer"]
    again = [
        Arrival(
            Inbound(address.channel, address.customer, m.id, m.kind, m.text, None, m.details),
            m.created_at,
        )
        for m in said
        if m.seq <= crash.last_seq
    ]
    before = replace(situation, recent=[m for m in situation.recent if m.seq < crash.first_seq])
    decision = decider.decide(before, again, Run(MAX_TRIES), flood=False, opted_out=False)
    # A yes may be days old, so it is never made an order here: that is left to staff.
    if decision.error or decision.sale or decision.reassures:
        decision = replace(decision, reply=None, sale=None, checkpoint_id=None, reassures=False)
    with database.write() as connection:
        lease.check()
        now = database.now()
        commit = Commit(connection, situation, decider.adapters, approve, decider.profile(), now)
        commit.write_again(decision, crash)
        ticket = tickets.unfinished(connection, hers.id)
        is_settled = decision.reply and not decision.reason and len(said) == len(again)
        if ticket and (ticket.status, ticket.reason) == ("open", "error") and is_settled:
            ownership.close(connection, ticket, agent, now)
