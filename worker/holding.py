"""Which parts of a turn wait for a person: actions always, and words by the shop's setting."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection

from teranga.domain.profile import Profile
from teranga.review.approvals import hold
from worker.situation import Situation
from worker.thinking import Decision


def hold_back(
    connection: Connection,
    conversation_id: int,
    situation: Situation,
    decision: Decision,
    approve: Collection[str],
    profile: Profile,
    now: float,
) -> Decision:
    """Add the turn's approvals, and return what is left to do at once."""
    waiting = {(other.action, other.args.get("order")) for other in situation.approvals}
    for action, args in decision.proposals:
        if (action, args.get("order")) not in waiting:
            waiting.add((action, args.get("order")))
            hold(connection, conversation_id, action, args, profile, now)
    if decision.reply is None:
        return decision

    text, recorded = decision.reply, {"details": decision.recorded}
    # A failure is not an opinion to be approved, and an open ticket is already with staff.
    if (
        "escalate" in approve
        and decision.reason not in {None, "error", "paused"}
        and not situation.ticket
    ):
        if ("escalate", None) not in waiting:
            args = {"reason": decision.reason, "text": text}
            hold(connection, conversation_id, "escalate", args, profile, now, **recorded)
        return replace(decision, reply=None, reason=None)
    if "reply" in approve:
        hold(connection, conversation_id, "reply", {"text": text}, profile, now, **recorded)
        return replace(decision, reply=None)
    return decision
