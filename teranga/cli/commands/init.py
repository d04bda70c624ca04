"""`teranga init`: a shop folder and a `.env` to start from."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from teranga.cli.terminal import indented, show


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")] = Path(),
    name: Annotated[str | None, typer.Option(help="The shop's name.")] = None,
    country: Annotated[str | None, typer.Option(help="Two letters; else SN.")] = None,
    language: Annotated[str | None, typer.Option(help="fr or en; else fr.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Else the country's.")] = None,
    example: Annotated[
        bool, typer.Option("--example/--empty", help="Add the example's files, for a trial.")
    ] = False,
    port: Annotated[int, typer.Option(min=1, max=65535, help="One for each shop.")] = 8000,
    public_url: Annotated[str | None, typer.Option(help="The address that providers call.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")] = False,
) -> None:
    """Write a shop folder and a .env to start from. Nothing is ever overwritten.

    At a terminal, it asks what the flags do not say.
    """
    from teranga.cli import new_shop
    from teranga.domain.limits import BadInputError

    asks = sys.stdin.isatty() and not yes

    def answer(given: str | None, question: str, default: str, check: Callable[[str], str]) -> str:
        def checked(typed: str) -> str:
            try:
                return check(typed)
            except BadInputError as error:
                raise typer.BadParameter(str(error)) from None

        if given is None and asks and not (folder / "shop.toml").exists():
            return str(typer.prompt(question, default, value_proc=checked))
        return checked(default if given is None else given)

    if public_url and not re.fullmatch(r"https?://[\w.:/\[\]-]+", public_url):
        raise typer.BadParameter("--public-url must look like https://shop.example")
    name = answer(name, "The shop's name", "Teranga", new_shop.checked_name)
    country = answer(country, "Its country, in two letters", "SN", new_shop.checked_country)
    zone = new_shop.timezone_of(country)
    timezone = answer(timezone, "Its time zone", zone, new_shop.checked_timezone)
    language = answer(language, "Its language, fr or en", "fr", new_shop.checked_language)

    shop = new_shop.NewShop(name, language, country, timezone, port, public_url, example)
    written = shop.write(folder)
    for file, is_new in written.items():
        show(indented("wrote" if is_new else "kept", str(folder / file)))
    if example and written["knowledge"]:
        show(
            "The example's prices are invented. They stop answering once you add a file.", "yellow"
        )
    show(f"Put your own files in {folder / 'knowledge'}, then run `teranga up` in {folder}.")
