"""`teranga review`: the review queue from a terminal."""

import getpass
import time
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from teranga.cli.terminal import Json, indented, show
from teranga.domain.tickets import Priority

if TYPE_CHECKING:
    from teranga.app.parts import Parts
    from teranga.domain.tickets import Ticket

app = typer.Typer(help="Work the tickets that wait for a person.", no_args_is_help=True)

TicketId = Annotated[int, typer.Argument(metavar="TICKET", help="The ticket's number.")]
Agent = Annotated[
    str, typer.Option(default_factory=getpass.getuser, show_default="your login", help="Your name.")
]


Team = Annotated[str | None, typer.Option(help="A team's name.")]


class Shown(StrEnum):
    open = "open"
    claimed = "claimed"
    closed = "closed"


@app.command("list")
def list_tickets(
    status: Annotated[Shown | None, typer.Option(help="Else all that are unfinished.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most to list.")] = 100,
    agent: Annotated[str, typer.Option(help="Only hers.")] = "",
    team: Team = None,
    after: Annotated[int | None, typer.Option(help="With --status: the last one listed.")] = None,
    json: Json = False,
) -> None:
    """List tickets, most urgent first."""
    from teranga.console.api.tickets import TicketList
    from teranga.domain.views import TicketView

    found = _parts().queue.tickets(
        status.value if status else None, limit, agent=agent, after=after, team=team
    )
    found = [ticket for ticket in found if status or ticket.status != "closed"]
    if json:
        typer.echo(TicketList(tickets=list(map(TicketView.of, found))).model_dump_json())
    else:
        show("\n".join(map(_line, found)) or "No ticket.")


@app.command("show")
def show_ticket(ticket_id: TicketId, json: Json = False) -> None:
    """Show a ticket with its transcript."""
    from teranga.domain.quoting import Quoting
    from teranga.review.conversation import view_conversation

    parts = _parts()
    ticket = parts.queue.ticket(ticket_id)
    conversation = view_conversation(parts.database, parts.mailboxes, ticket.address)
    if json:
        typer.echo(conversation.model_dump_json())
        return
    show(_line(ticket))
    for message in conversation.messages:
        kind = "" if message.kind == "text" else f"[{message.kind}] "
        note = message.status or f"id {message.id}"
        note += ", edited" * message.edited + ", unsent" * message.unsent
        lines = [f"{kind}{message.text or ''}  ({note})"]
        lines += [f"{key}: {value}" for key, value in message.subject or () if value]
        if cart := message.cart:
            money = Quoting(parts.profile_file.current(), None).money
            lines += [f"{line.quantity} x {line.name}" for line in cart.lines]
            lines += [] if cart.total is None else [f"total: {money(cart.total)}"]
        show(indented(message.agent or message.author, "\n".join(lines)))


@app.command()
def claim(ticket_id: TicketId, agent: Agent, json: Json = False) -> None:
    """Take a ticket. The bot is silent until you close or release it."""
    _print(_parts().queue.claim(ticket_id, agent), json)


@app.command()
def assign(
    ticket_id: TicketId,
    to: Annotated[str, typer.Argument(help="Who is to have it.")],
    agent: Agent,
    json: Json = False,
) -> None:
    """Give a ticket to an agent, whoever has it, and even past her cap."""
    _print(_parts().queue.hand_to(ticket_id, agent, to, anyones=True), json)


@app.command()
def sort(
    ticket_id: TicketId,
    team: Team = None,
    priority: Annotated[Priority | None, typer.Option(help="Its new priority.")] = None,
    json: Json = False,
) -> None:
    """Set a ticket's team or priority. An empty team, "", clears it."""
    from teranga.domain.profile import Triage

    _print(_parts().queue.sort(ticket_id, Triage.typed(team, priority)), json)


@app.command()
def reply(
    ticket_id: TicketId, text: Annotated[str, typer.Argument(help="What to say.")], agent: Agent
) -> None:
    """Write to the customer on their channel. This claims an open ticket."""
    show(f"The reply is {_parts().queue.reply(ticket_id, agent, text).status}.")


@app.command()
def release(ticket_id: TicketId, agent: Agent, json: Json = False) -> None:
    """Put a ticket back in the queue."""
    _print(_parts().queue.release(ticket_id, agent), json)


@app.command()
def close(
    ticket_id: TicketId,
    agent: Agent,
    seen: Annotated[
        str | None, typer.Option(help="The id of the last message that you read.")
    ] = None,
    json: Json = False,
) -> None:
    """Close a ticket. Without --seen, what the customer wrote since your reply gets a new one."""
    _print(_parts().queue.close(ticket_id, agent, seen), json)


@app.command()
def retry(ticket_id: TicketId, agent: Agent, json: Json = False) -> None:
    """Run again the turn that crashed. If it then answers, the ticket closes."""
    _print(_parts().queue.retry(ticket_id, agent), json)


def _parts() -> "Parts":
    from teranga.app.parts import Parts

    return Parts()


def _print(ticket: "Ticket", json: bool) -> None:
    from teranga.domain.views import TicketView

    show(TicketView.of(ticket).model_dump_json() if json else _line(ticket))


def _line(ticket: "Ticket") -> str:
    holder = f" by {ticket.agent}" if ticket.agent else ""
    who = " ".join(filter(None, [ticket.channel, ticket.customer, ticket.name]))
    hours, minutes = divmod(int((ticket.closed_at or time.time()) - ticket.created_at) // 60, 60)
    facts = [ticket.flag, ticket.team, None if ticket.priority == "normal" else ticket.priority]
    head = f"#{ticket.id}  {ticket.reason:<11}  {who}  {ticket.status}{holder}"
    return "  ".join([head, f"{hours}h{minutes:02}", *filter(None, facts)])
