"""The commands that name no ticket."""

from dataclasses import replace

from teranga.domain.hours import OpeningHours
from teranga.domain.limits import BadInputError
from teranga.domain.text import fold, one_line
from teranga.staff.cards import Cards
from teranga.staff.commands import Command
from teranga.staff.request import Request
from teranga.staff.summary import summary
from teranga.staff.wording import Card, ticket_button
from teranga.store import accounts, approvals

_LISTED = 20
_BUTTONS = 3


def list_work(request: Request, _command: Command) -> list[Card]:
    say = request.say
    waiting = [t for status in ("open", "claimed") for t in request.queue.tickets(status, 1000)]
    waiting.sort(key=lambda ticket: (ticket.agent not in {None, request.agent}, ticket.rank))
    with request.database.read() as connection:
        pending = approvals.waiting(connection, request.database.now(), _LISTED)
    if not (waiting or pending):
        return [Card(say("nothing_waits"))]
    with request.database.read() as connection:
        cards = Cards(connection, say)
        lines = [cards.ticket(ticket, short=True).text for ticket in waiting[:_LISTED]]
        lines += ["…"] * (len(waiting) > _LISTED)
        lines += [cards.approval(approval, short=True).text for approval in pending]
    buttons = [ticket_button("show", ticket) for ticket in waiting[:_BUTTONS]]
    return [Card("\n".join([say("list", count=len(waiting)), *lines]), buttons)]


def pause(request: Request, command: Command) -> list[Card]:
    say, paused = request.say, command.verb == "pause"
    request.queue.set_paused(paused, request.agent)
    return [Card(say("paused"), say.buttons("", "resume")) if paused else Card(say("resumed"))]


def away(request: Request, command: Command) -> list[Card]:
    request.queue.set_away(request.account, command.verb == "away")
    return [Card(request.say(f"is_{command.verb}"))]


def today(request: Request, _command: Command) -> list[Card]:
    day = request.say.profile.day_at(request.database.now())
    with request.database.read() as connection:
        return [summary(connection, request.say, day) or Card(request.say("quiet_day"))]


def hours(request: Request, command: Command) -> list[Card]:
    say, account = request.say, request.account
    if command.text:
        always = fold(command.text) in {"toujours", "always"}
        account = replace(
            account, hours=None if always else one_line(command.text.replace("\n", "; "), 200)
        )
        try:
            OpeningHours.typed(account.hours or "0h-24h")
        except BadInputError:
            return [Card(say("hours_help"))]
        with request.database.write() as connection:
            accounts.set_hours(connection, account.name, account.hours)
    now = say("hours", hours=account.hours) if account.hours else say("no_hours")
    return [Card(now if command.text else f"{now}\n{say('hours_help')}")]


def help_(request: Request, _command: Command) -> list[Card]:
    say = request.say
    lines = [say("help"), say("help_away")] if say.profile.assign == "in_turn" else [say("help")]
    return [Card("\n".join(lines), say.buttons("", "list", "summary", "faq"))]
