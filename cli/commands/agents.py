"""`teranga agents`: who may log in to the console."""

import json as json_text
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from cli.terminal import Json, show

if TYPE_CHECKING:
    from console.accounts import Accounts

app = typer.Typer(help="Manage staff's accounts for the console.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The name that she logs in with.")]
FromStdin = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from standard input.")
]


@app.command()
def add(
    name: Name,
    whatsapp: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="For reminders, with its country code.")
    ] = None,
    telegram: Annotated[str | None, typer.Option(metavar="CHAT", help="For reminders.")] = None,
    from_stdin: FromStdin = False,
) -> None:
    """Make an account."""
    _accounts().add(name, _password(from_stdin), whatsapp, telegram)
    show(f"{name} can now log in.")


@app.command("list")
def list_agents(json: Json = False) -> None:
    """List the accounts."""
    found = _accounts().listed()
    if json:
        typer.echo(json_text.dumps({"agents": [vars(account) for account in found]}))
    else:
        lines = ("  ".join(filter(None, vars(account).values())) for account in found)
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
    from cli.parts import Parts
    from console.accounts import Accounts

    return Accounts(Parts().database)


def _password(from_stdin: bool) -> str:
    if from_stdin or not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
