"""Approvals and suggestions, decided from an agent's phone."""

from teranga.domain.approvals import Approval, Verdict
from teranga.domain.refunds import AmountError
from teranga.review.grouping import suggestion_at
from teranga.review.learning import UnclearedError
from teranga.review.refusals import ConflictError, DecidedError, NotFoundError
from teranga.staff.cards import Cards
from teranga.staff.commands import Command
from teranga.staff.request import Request
from teranga.staff.wording import Card, in_quotes
from teranga.store import approvals, tickets

_APPROVALS_OFFERED = 3


def decide(request: Request, command: Command) -> list[Card]:
    quoted = request.quoted if command.number is None else None
    by_verb = command.verb in {"keep", "ignore", "correct"} and command.sort == ""
    if command.sort == "f" or (quoted and quoted.lesson_id) or (by_verb and not quoted):
        return _teach(request, command, quoted.lesson_id if quoted else command.number)
    if command.verb not in {"approve", "reject"}:
        return [Card(request.say("help"))]
    meant = _approvals_meant(request, command)
    if len(meant) != 1:
        return _pending(request)
    say, verdict = request.say, _verdict(command)
    try:
        decided = request.approvals.decide(
            meant[0].id, request.agent, verdict, is_owner=request.account.is_owner
        )
    except AmountError:
        return [Card(say("bad_amount", name=f"A{meant[0].id}"))]
    except DecidedError as error:
        by = say("decided_by", agent=error.agent) if error.agent else ""
        status = say(f"status_{error.status}")
        return [Card(say("already_decided", name=f"A{meant[0].id}", status=status, by=by))]
    status, action = say(f"status_{decided.status}"), say(f"action_{decided.action}")
    return [Card(say("decided", name=f"A{decided.id}", action=action, status=status))]


def mark_done(request: Request, command: Command) -> list[Card]:
    try:
        request.approvals.mark_done(command.number or 0, request.agent)
    except (NotFoundError, ConflictError):
        return [Card(request.say("nothing_to_do", name=f"A{command.number}"))]
    return [Card(request.say("marked_done", name=f"A{command.number}"))]


def show(request: Request, command: Command) -> list[Card]:
    number = command.number or 0
    with request.database.read() as connection:
        cards = Cards(connection, request.say)
        if command.sort == "f":
            suggestion = suggestion_at(connection, number)
            return [
                cards.suggestion(suggestion) if suggestion else Card(request.say("no_suggestion"))
            ]
        approval = approvals.get(connection, number)
        if approval and (approval.status == "pending" or approval.is_to_do):
            return [cards.approval(approval)]
    return _pending(request)


def next_suggestion(request: Request, _command: Command) -> list[Card]:
    for suggestion in request.learning.suggestions():
        with request.database.read() as connection:
            return [Cards(connection, request.say).suggestion(suggestion)]
    return [Card(request.say("no_suggestion"))]


def _verdict(command: Command) -> Verdict:
    if command.verb == "correct":
        return "edit"
    return "reject" if command.verb in {"reject", "ignore"} else "accept"


def _approvals_meant(request: Request, command: Command) -> list[Approval]:
    """A bare number may be an approval's or a ticket's. If it is both, she is asked."""
    sort, number, quoted = command.sort, command.number or 0, request.quoted
    if quoted and not number:
        sort, number = (
            ("a", quoted.approval_id) if quoted.approval_id else ("#", quoted.ticket_id or 0)
        )
    with request.database.read() as connection:
        own = approvals.get(connection, number) if sort != "#" else None
        ticket = tickets.get(connection, number) if sort != "a" else None
        of_ticket = approvals.of(connection, ticket.conversation_id) if ticket else []
    pending = [approval for approval in of_ticket if approval.status == "pending"]
    return list(
        {approval.id: approval for approval in [*pending, *([own] if own else [])]}.values()
    )


def _pending(request: Request) -> list[Card]:
    pending = request.approvals.listed("pending", _APPROVALS_OFFERED)
    with request.database.read() as connection:
        cards = [Cards(connection, request.say).approval(approval) for approval in pending]
    return [Card(request.say("which_approval" if cards else "no_approval")), *cards]


def _teach(request: Request, command: Command, lesson_id: int | None) -> list[Card]:
    say, verdict = request.say, _verdict(command)
    if lesson_id is None or (verdict == "edit" and not command.text):
        return next_suggestion(request, command)
    try:
        lesson = request.learning.decide(
            lesson_id, request.agent, verdict, None, command.text or None
        )
    except UnclearedError as error:
        text = say("leftovers", name=f"F{lesson_id}", leftovers=in_quotes(error.leftovers))
        return [Card(text, lesson_id=lesson_id)]
    except (NotFoundError, ConflictError):
        return [Card(say("suggestion_gone", name=f"F{lesson_id}"))]
    key = "ignored" if verdict == "reject" else "kept"
    more = say.buttons("", "faq") if request.learning.suggestions() else []
    return [
        Card(say(key, name=f"F{lesson.id}", question=lesson.question, answer=lesson.answer), more)
    ]
