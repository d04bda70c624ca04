"""The `teranga` command."""

import gc
import os
from typing import Annotated

import typer
from dotenv import load_dotenv

from teranga.app.errors import explained
from teranga.cli.commands import (
    agents,
    approvals,
    chat,
    data,
    doctor,
    explain,
    init,
    report,
    review,
    run,
    shop,
    status,
)

app = typer.Typer(
    name="teranga",
    help="A support assistant for small shops.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    init.init,
    run.up,
    run.web,
    run.worker,
    run.migrate,
    run.bind,
    doctor.doctor,
    status.status,
    report.report,
    explain.explain,
    data.backup,
    data.restore,
    data.move,
    data.export,
    data.forget,
    chat.chat,
    chat.demo,
    shop.graph,
    shop.knowledge,
    shop.catalogue,
    shop.encoder,
    shop.whisper,
):
    app.command()(command)
app.command("eval")(shop.evaluate)
app.add_typer(review.app, name="review")
app.add_typer(approvals.app, name="approvals")
app.add_typer(agents.app, name="agents")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"teranga {version('teranga')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(20_000)  # at the default, a quarter of a start goes to collecting nothing
    os.umask(0o077)  # whatever Teranga writes may hold a secret or a customer's words
    # Into the environment, because model providers' clients look for their keys there.
    load_dotenv(".env", encoding="utf-8-sig", interpolate=False)
    with explained():
        app(prog_name="teranga")
