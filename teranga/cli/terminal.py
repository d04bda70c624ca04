"""Printing for people."""

import re
from typing import Annotated

import typer

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]


def show(text: str, colour: str | None = None) -> None:
    """Print a line that may hold a customer's text, which must not drive the terminal."""
    typer.secho(_CONTROLS.sub("\ufffd", text), fg=colour)


def indented(label: str, text: str) -> str:
    return f"{label:>9}  " + text.replace("\n", "\n" + " " * 11)
