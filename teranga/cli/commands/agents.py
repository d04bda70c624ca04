"""`teranga agents`: who may work in the console, and from which phone."""

import json as json_text
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from teranga.cli.terminal import Json, show

if TYPE_CHECKING:
    from teranga.staff.accounts import Accounts

app = typer.Typer(help="Manage staff's accounts and phones.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The name that she logs in with.")]
WhatsApp = Annotated[
    str | None,
    typer.Option(metavar="NUMBER", help="Her own number, with its country code, to work from."),
]
Telegram = Annotated[
    str | None, typer.Option(metavar="CHAT", help="The id of her chat with the bot, to work from.")
]
Hours = Annotated[
    str | None, typer.Option(help='When she takes alerts, such as "lun-ven 8h-18h; sam 9h-13h".')
]
Role = Literal["owner", "agent"]
FromStdin = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from standard input.")
]


@app.command()
def add(
    name: Name,
    whatsapp: WhatsApp = None,
    telegram: Telegram = None,
    from_stdin: FromStdin = False,
    hours: Hours = None,
    role: Annotated[Role | None, typer.Option(help="Else owner for the first, then agent.")] = None,
) -> None:
    """Make an account."""
    _accounts().add(name, _password(from_stdin), whatsapp, telegram, hours, role)
    show(f"{name} can now log in.")


@app.command("set")
def change(
    name: Name,
    whatsapp: WhatsApp = None,
    telegram: Telegram = None,
    hours: Hours = None,
    role: Annotated[Role | None, typer.Option(help="Her new role.")] = None,
) -> None:
    """Change her phone, her hours or her role. An empty value, "", clears one."""
    given = {"whatsapp": whatsapp, "telegram": telegram, "hours": hours, "role": role}
    if all(value is None for value in given.values()):
        raise typer.BadParameter("give --whatsapp, --telegram, --hours or --role")
    _accounts().change(name, **{key: value for key, value in given.items() if value is not None})
    show(f"{name} is changed.")


@app.command("list")
def list_agents(json: Json = False) -> None:
    """List the accounts."""
    found = _accounts().listed()
    if json:
        typer.echo(json_text.dumps({"agents": [vars(account) for account in found]}))
    else:
        cells = (vars(account) | {"away": "away" * account.away} for account in found)
        lines = ("  ".join(filter(None, row.values())) for row in cells)
        show("\n".join(lines) or "No agent yet: make one with `teranga agents add NAME`.")


@app.command()
def password(name: Name, from_stdin: FromStdin = False) -> None:
    """Change a password, and log its owner out everywhere."""
    _accounts().set_password(name, _password(from_stdin))
    show(f"{name} has a new password, and is logged out everywhere.")


@app.command()
def remove(name: Name) -> None:
    """Remove an account and its logins. Colleagues can take over her tickets."""
    _accounts().remove(name)
    show(f"{name} is removed.")


def _accounts() -> "Accounts":
    from teranga.app.parts import Parts
    from teranga.staff.accounts import Accounts

    return Accounts(Parts().database)


def _password(from_stdin: bool) -> str:
    if from_stdin or not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
