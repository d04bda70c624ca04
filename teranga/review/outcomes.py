"""What follows an approval. The customer is told only what has really happened."""

from typing import Any, get_args

from sqlalchemy import Connection

from teranga.domain.approvals import Approval, Result
from teranga.domain.profile import Profile
from teranga.domain.quoting import Quoting
from teranga.domain.refunds import order_named, shown_args
from teranga.domain.tickets import Reason
from teranga.review.handover import hand_over
from teranga.review.refunding import record_refund
from teranga.store import approvals, conversations, events, outbox, tickets


def conclude(
    connection: Connection, approval: Approval, result: Result, profile: Profile, now: float
) -> None:
    """Inside the lease holder's transaction."""
    status = "expired" if approval.status == "pending" else approval.status
    approval = approvals.change(connection, approval, status=status, result=result, due_at=None)
    events.add(connection, "approval.concluded", approval, now)
    conversation = conversations.get(connection, approval.conversation_id)
    action, args = approval.action, approval.args
    ticket = tickets.unfinished(connection, conversation.id)
    bot_may_speak = not (ticket and ticket.status == "claimed")

    def to_a_person(reason: Reason = "approval", *, announced: bool = False) -> None:
        hand_over(
            connection,
            conversation.id,
            reason,
            profile,
            now,
            announced=announced,
            since=approval.created_at,
        )

    def say(text: str, agent: str | None, **held: Any) -> None:
        """What an agent decided leaves in her name, so it does not talk over her."""
        if agent or bot_may_speak:
            author = "agent" if agent else "bot"
            outbox.add(connection, conversation, now, author=author, agent=agent, text=text, **held)

    def sentence(key: str) -> str:
        return profile.say(key, conversation.language)

    if status == "cancelled":
        return
    if status == "rejected" and action != "reply":
        say(sentence(f"{action}_rejected"), approval.decided_by)
    elif action == "escalate":
        reason: Reason = args["reason"] if args.get("reason") in get_args(Reason) else "human"
        to_a_person(reason, announced=bot_may_speak)
        say(str(args.get("text") or sentence("handover_human")), None, **approval.details)
    elif status in {"expired", "rejected"}:
        to_a_person()
    elif action == "reply":
        held: dict[str, object] = approval.details | ({"details": {}} if status == "edited" else {})
        say(args["text"], approval.proposed_by, **held)
    else:
        if result != "done":
            to_a_person()
        else:
            record_refund(connection, approval, now)
        if result != "failed":
            is_cancelled = (
                result == "done" and approval.details.get("sale", {}).get("basket", 1) is None
            )
            key = "now_cancelled" if is_cancelled else f"{action}_{result}"
            tell_outcome(connection, approval, key, approval.decided_by, profile, now)


def tell_outcome(
    connection: Connection,
    approval: Approval,
    key: str,
    agent: str | None,
    profile: Profile,
    now: float,
) -> None:
    """Queue the sentence named `key`, with the order and the amount that it is about."""
    conversation = conversations.get(connection, approval.conversation_id)
    if conversation.opted_out_at:
        return
    say, order = Quoting(profile, conversation.language), order_named(approval.args)
    sentence = say(key, reference=order)
    about = [say("about_order", reference=order)] if order and key != "now_cancelled" else []
    shown = shown_args(approval, profile.currency, say.language or profile.language)
    about += [say("record_amount", amount=shown["amount"])] if "amount" in shown else []
    text = f"{sentence}\n{', '.join(about)}".strip()
    outbox.add(connection, conversation, now, author="agent", agent=agent, text=text)
