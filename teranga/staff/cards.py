"""Builds an alert's text at send time, from the current state."""

from dataclasses import dataclass

from sqlalchemy import Connection

from teranga.domain.approvals import Approval
from teranga.domain.catalogue import Quote
from teranga.domain.lessons import Suggestion
from teranga.domain.messages import Message, Option
from teranga.domain.orders import STEPS, Order
from teranga.domain.quoting import Quoting
from teranga.domain.refunds import shown_args, twins
from teranga.domain.staff import StaffMessage
from teranga.domain.text import one_line
from teranga.domain.tickets import Ticket
from teranga.review.grouping import suggestion_at
from teranga.review.suggesting import for_review
from teranga.staff.wording import Card, Wording, in_quotes
from teranga.store import approvals, baskets, conversations, orders, tickets, transcript

LAST_WORDS = 3
# WhatsApp shows no buttons under more than 1,024 characters.
_QUOTE_LENGTH, _SHORT_QUOTE_LENGTH = 220, 60


@dataclass(frozen=True)
class Cards:
    connection: Connection
    say: Wording

    def of(self, owed: StaffMessage, *, short: bool = False) -> Card | None:
        """None once it is no longer worth her time. `short` makes it one line of a list."""
        if owed.kind in {"answer", "notice"}:
            return Card(owed.text, owed.options, shows=owed.message_seq) if owed.text else None
        if owed.approval_id:
            approval = approvals.get(self.connection, owed.approval_id)
            is_pending = approval and approval.status == "pending"
            return self.approval(approval, short=short) if approval and is_pending else None
        if owed.order_id:
            order = orders.get(self.connection, owed.order_id)
            return (
                self.order(order, owed.kind, short=short)
                if order and _is_news(owed, order)
                else None
            )
        if owed.lesson_id:
            suggestion = suggestion_at(self.connection, owed.lesson_id)
            return self.suggestion(suggestion) if suggestion else None
        ticket = tickets.get(self.connection, owed.ticket_id) if owed.ticket_id else None
        if ticket and owed.kind == "rated":
            return Card(self.say("rated", who=self.say.who(ticket), **vars(ticket)))
        if ticket and owed.message_seq:
            message = transcript.find(self.connection, owed.message_seq)
            return self._about_message(ticket, message) if message else None
        if ticket and _still_calls(owed, ticket):
            return self.ticket(ticket, owed.kind, short=short)
        return None

    def ticket(self, ticket: Ticket, news: str | None = None, *, short: bool = False) -> Card:
        say, words = self.say, self._words(ticket)
        parts = [f"#{ticket.id} {say.who(ticket)}", say(f"reason_{ticket.reason}")]
        if news and news not in {"ticket", "urgent", "payment"}:
            due = (ticket.first_reply_at and ticket.resolve_by) or ticket.deadline
            parts.append(say(f"news_{news}", deadline=say.moment(due)))
        elif ticket.agent:
            parts.append(say("taken_by", agent=ticket.agent))
        if short:
            up_to_it = [m for m in words if m.seq <= (ticket.cause_seq or 0)] or words[-1:]
            cause = sorted(up_to_it, key=lambda message: len(message.text or ""))[-1:]
            return Card(" · ".join([*parts, *(say.quote(m, _SHORT_QUOTE_LENGTH) for m in cause)]))
        lines = [" · ".join(parts), *(say.quote(message, _QUOTE_LENGTH) for message in words)]
        if basket := baskets.of(self.connection, ticket.conversation_id):
            wishes = ", ".join(f"{wish.quantity or '?'} × {wish.name}" for wish in basket.wishes)
            lines.append(say("basket", lines=one_line(wishes, _QUOTE_LENGTH)))
        for order in orders.of(self.connection, ticket.conversation_id, LAST_WORDS):
            lines += self._money_to_check(order)
        tasks = [
            one for one in approvals.of(self.connection, ticket.conversation_id) if one.is_to_do
        ]
        lines += [self._task(task) for task in tasks]
        lines.append(say("how_to_reply", id=ticket.id))
        buttons = say.buttons(f"#{ticket.id}", "release" if ticket.agent else "take", "close")
        return Card("\n".join(lines), buttons, ticket, shows=words[-1].seq if words else None)

    def order(self, order: Order, news: str = "", *, short: bool = False) -> Card:
        say, quoting = self.say, Quoting(self.say.profile)
        is_changed = news == "order_changed" and order.status == "new"
        state = say("order_changed" if is_changed else f"order_{order.status}")
        head = [f"{order.reference} {say.who(order)}", state, say(f"payment_{order.payment}")]
        where = ", ".join(filter(None, [order.place, order.street])) or quoting("picked_up")
        if short:
            return Card(" · ".join([*head, quoting.money(order.total), one_line(where, 30)]))
        quote = Quote(tuple(order.lines), order.delivery_fee)
        lines = [" · ".join(head), quoting.quote(quote, order.place), where]
        lines += [quoting("phone", phone=order.phone)] if order.phone else []
        lines += [quoting("note", note=order.note)] if order.note else []
        lines += [*self._claim(order), *self._money_to_check(order)]
        lines += [say("how_to_refund")] * ((order.status, order.payment) == ("cancelled", "paid"))
        return Card("\n".join(lines), order_buttons(say, order), order=order)

    def approval(self, approval: Approval, *, short: bool = False) -> Card:
        say, name = self.say, f"A{approval.id}"
        ticket = tickets.unfinished(self.connection, approval.conversation_id)
        who = f"#{ticket.id} {say.who(approval)}" if ticket else say.who(approval)
        head = say("approval", name=name, action=say(f"action_{approval.action}"), who=who)
        if approval.is_to_do:
            return Card(f"{who} · {self._task(approval)}", say.buttons(name, "done"))
        # Never cut in the full card: she approves what she reads.
        args = self._args(approval)
        if approval.action == "refund" and (
            others := twins(approval, approvals.refunds(self.connection))
        ):
            args.append(say("refund_twins", names=", ".join(f"A{other.id}" for other in others)))
        if short:
            return Card(f"{head} · {one_line(', '.join(args), _SHORT_QUOTE_LENGTH)}")
        words = [say.quote(m, _QUOTE_LENGTH) for m in self.unsettled(approval.conversation_id)[-1:]]
        text = "\n".join([head, *args, *words, say("how_to_decide", name=name)])
        return Card(text, say.buttons(name, "approve", "reject"), approval=approval)

    def suggestion(self, suggestion: Suggestion) -> Card:
        say, name = self.say, f"F{suggestion.id}"
        suggestion = for_review(self.connection, suggestion)
        question = " / ".join([suggestion.question, *suggestion.phrasings])
        values = {"name": name, "asked": suggestion.asked, "answer": suggestion.answer}
        lines = [say("suggestion", question=question, **values)]
        if suggestion.cuts:
            lines.append(say("cuts", cuts=in_quotes(suggestion.cuts)))
        if suggestion.leftovers:
            lines.append(say("leftovers", name=name, leftovers=in_quotes(suggestion.leftovers)))
            buttons = say.buttons(name, "ignore")
        else:
            lines.append(say("how_to_keep", name=name))
            buttons = say.buttons(name, "keep", "ignore")
        return Card("\n".join(lines), buttons, lesson_id=suggestion.id)

    def unsettled(self, conversation_id: int) -> list[Message]:
        """The customer's latest messages that no closed ticket has dealt with."""
        settled = conversations.get(self.connection, conversation_id).settled_seq
        said = transcript.latest(self.connection, conversation_id, 20)
        return [m for m in said if m.author == "customer" and m.seq > settled]

    def _words(self, ticket: Ticket) -> list[Message]:
        """The message that caused the ticket, then the latest of those that followed it."""
        said = self.unsettled(ticket.conversation_id)
        if not (cause := transcript.find(self.connection, ticket.cause_seq or 0)):
            return said[-LAST_WORDS:]
        # "0", or "un conseiller", says nothing without the question before it.
        is_bare = (
            ticket.reason in {"human", "order"} or len((cause.text or "").split()) < LAST_WORDS
        )
        before = [message for message in said if message.seq < cause.seq and is_bare]
        after = [message for message in said if message.seq > cause.seq]
        return [*before[-1:], cause, *after[1 - LAST_WORDS :]]

    def _claim(self, order: Order) -> list[str]:
        say, claims = self.say, [one for one in order.transfers if one.status == "claimed"]
        if order.payment != "claimed" or not claims:
            return []
        proof = transcript.find(self.connection, claims[-1].message_seq or 0)
        return [
            say("claim", amount=Quoting(say.profile).money(order.total)),
            *([say.quote(proof, _QUOTE_LENGTH)] if proof else []),
            *{say("claim_seen", id=one.seen_on) for one in claims if one.seen_on},
        ]

    def _money_to_check(self, order: Order) -> list[str]:
        money = Quoting(self.say.profile).money
        about = {"reference": order.reference, "total": money(order.total)}
        return [
            self.say(f"fault_{one.fault}", amount=money(one.amount), **about)
            for one in order.transfers
            if one.fault and one.status == "paid"
        ]

    def _args(self, approval: Approval) -> list[str]:
        shown = shown_args(approval, self.say.profile.currency, self.say.profile.language)
        return [
            f"{self.say.label(key)} : {' '.join(value.split())}" for key, value in shown.items()
        ]

    def _task(self, approval: Approval) -> str:
        say, values = self.say.profile.say, ", ".join(self._args(approval))
        task = say(
            f"task_{approval.result}", action=say(f"action_{approval.action}"), values=values
        )
        return f"{task}. {self.say('how_to_finish', name=f'A{approval.id}')}"

    def _about_message(self, ticket: Ticket, message: Message) -> Card:
        say, head = self.say, f"#{ticket.id} {self.say.who(ticket)}"
        if message.author == "customer":
            return Card(f"{head}\n« {say.content(message)} »", shows=message.seq)
        key = "reply_failed" if message.status == "failed" else "reply_in_doubt"
        quote = say.quote(message, _QUOTE_LENGTH)
        return Card(say(key, head=head, error=message.error or "?", quote=quote))


def order_buttons(say: Wording, order: Order) -> list[Option]:
    """Its likeliest next steps. Each names the total, so that none acts on a changed order."""
    steps = [step for step in STEPS if order.may_become(step)][:2]
    verbs = {"claimed": ["paid", "unpaid"], "unpaid": [*steps, "paid"]}.get(order.payment, [*steps])
    if order.is_hers_to_change:
        verbs = ["accepted", "on_the_way", "cancelled"]
    elif order.status == "cancelled" and order.payment != "claimed":
        verbs = ["refunded"] if order.payment == "paid" else []
    return [
        Option(id=f"{order.reference} {verb} ={order.total}", title=say(f"button_{verb}"))
        for verb in verbs
    ]


def _is_news(owed: StaffMessage, order: Order) -> bool:
    """A claim or a payment has an alert of its own, which shows the whole order."""
    if owed.kind == "order":
        return order.status == "new" and order.payment == "unpaid"
    return owed.kind != "order_claimed" or order.payment == "claimed"


def _still_calls(owed: StaffMessage, ticket: Ticket) -> bool:
    if ticket.status == "closed":
        return False
    if owed.kind in {"due_soon", "overdue"}:
        return ticket.flag == owed.kind
    if owed.kind in {"urgent", "payment"}:
        return True
    return ticket.agent == (owed.agent if owed.kind == "handed" else None)
