"""`teranga approvals`: deciding from a terminal."""

from json import dumps
from typing import TYPE_CHECKING, Annotated

import typer

from teranga.cli.commands.review import Agent
from teranga.cli.terminal import Json, show

if TYPE_CHECKING:
    from teranga.domain.approvals import Approval
    from teranga.review.approvals import Approvals

app = typer.Typer(help="Decide the actions that wait for a person.", no_args_is_help=True)

ApprovalId = Annotated[int, typer.Argument(metavar="APPROVAL", help="The approval's number.")]


@app.command("list")
def list_approvals(json: Json = False) -> None:
    """List pending approvals, oldest first."""
    from teranga.console.api.approvals import ApprovalList
    from teranga.domain.views import ApprovalView

    pending = _approvals().listed("pending")
    if json:
        typer.echo(ApprovalList(approvals=[*map(ApprovalView.of, pending)]).model_dump_json())
    else:
        show("\n".join(map(_line, pending)) or "Nothing waits.")


@app.command()
def accept(approval_id: ApprovalId, agent: Agent) -> None:
    """Accept it as it is."""
    show(_line(_approvals().decide(approval_id, agent, "accept")))


@app.command()
def edit(
    approval_id: ApprovalId,
    changes: Annotated[
        list[str], typer.Argument(metavar="NAME=VALUE", help="Such as amount=2500.")
    ],
    agent: Agent,
) -> None:
    """Accept it with some of its values changed."""
    if not all("=" in change for change in changes):
        raise typer.BadParameter("write each change as NAME=VALUE")
    args = dict(change.split("=", 1) for change in changes)
    show(_line(_approvals().decide(approval_id, agent, "edit", args)))


@app.command()
def reject(approval_id: ApprovalId, agent: Agent) -> None:
    """Reject it. The customer is told; a rejected reply opens a ticket instead."""
    show(_line(_approvals().decide(approval_id, agent, "reject")))


def _approvals() -> "Approvals":
    from teranga.app.parts import Parts

    return Parts().approvals


def _line(approval: "Approval") -> str:
    args = dumps(approval.args, ensure_ascii=False)
    who = f"{approval.channel} {approval.customer}"
    return f"#{approval.id}  {approval.action}  {who}  {args}  {approval.status}"
