"""The commands that look at the assistant without running the service."""

import os
import time
from functools import partial
from importlib.util import find_spec
from itertools import groupby
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from teranga.app.errors import FAILED, CommandError
from teranga.cli.terminal import Json, show

if TYPE_CHECKING:
    from teranga.knowledge.shop import Shop


def graph() -> None:
    """Print the routing graph as Mermaid."""
    from graphs import build_routing_graph
    from teranga.app.assistant import build_graph
    from teranga.app.parts import Parts
    from teranga.knowledge.library import Library
    from teranga.knowledge.profile_file import EXAMPLE_SHOP

    parts, library = Parts(), Library(EXAMPLE_SHOP)
    is_own = parts.settings.graph
    drawing = (
        build_graph(parts, library) if is_own else build_routing_graph(library=library)
    ).get_graph()
    typer.echo(drawing.draw_mermaid(with_styles=False), nl=False)


def knowledge(json: Json = False) -> None:
    """Show what was read from the shop's files. Exits 1 if one cannot be read."""
    from teranga.cli.shop_listing import passages_of

    shop = _read_shop()
    passages = passages_of(shop)
    if json:
        fields = ("source", "question", "text")
        typer.echo(
            dumps([{f: getattr(p, f) for f in fields} for p in passages], ensure_ascii=False)
        )
    else:
        for source, group in groupby(passages, key=lambda passage: passage.source):
            show(source, "green")
            for passage in group:
                title = passage.question or passage.heading
                show("  - " + " ".join(f"{title} → {passage.text}".removeprefix(" → ").split()))
        orders = len(shop.orders or [])
        show(f"{len(passages)} passages, {orders} orders, {len(shop.examples)} examples.")
    _end_with_problems(shop)


def catalogue(json: Json = False) -> None:
    """Show the products and zones understood, each column's role, and what is held back."""
    from teranga.cli.shop_listing import catalogue_of, print_catalogue

    shop = _read_shop()
    if json:
        typer.echo(dumps(catalogue_of(shop), ensure_ascii=False))
    else:
        print_catalogue(shop)
    _end_with_problems(shop)


def _read_shop() -> "Shop":
    import logging

    from teranga.app.parts import Parts
    from teranga.knowledge.shop import ShopFolder

    logging.disable()  # each problem is printed at the end
    return ShopFolder(Parts().shop_dir).read()


def _end_with_problems(shop: "Shop") -> None:
    for notice in shop.notices:
        where = ", ".join(filter(None, [notice.source, notice.cell]))
        typer.echo(f"teranga: {where}: {notice.cause}", err=True)
    for name, cause in shop.problems.items():
        typer.echo(f"teranga: {name} cannot be read: {cause}", err=True)
    raise typer.Exit(FAILED if shop.problems else 0)


def encoder() -> None:
    """Download the local model's encoder now (470 MB), rather than when a worker first starts."""
    from config.settings import load_settings
    from teranga.app.assistant import encoder_files
    from teranga.knowledge.local.encoder import set_up

    if (files := encoder_files(load_settings())) is None:
        raise CommandError("TERANGA_ENCODER is off")
    if not set_up(files):
        raise typer.Exit(FAILED)
    typer.echo(f"The encoder is ready in {files.folder}.")


def whisper(
    size: Annotated[Literal["tiny", "base", "small"], typer.Argument(help="Which model.")],
) -> None:
    """Download and convert a Whisper model now, rather than at the first voice note."""
    from teranga.domain.media import MediaError
    from teranga.speech.local import set_up

    if not find_spec("faster_whisper"):
        raise CommandError("Whisper needs a package: pip install 'teranga[whisper]'")
    try:
        set_up(size)
    except MediaError as error:
        raise CommandError(str(error)) from None
    typer.echo(f"Whisper {size} is ready.")


def evaluate(
    cases: Annotated[Path, typer.Argument(help="A .jsonl file: one case or conversation a line.")],
    json: Json = False,
) -> None:
    """Run cases through the shop's assistant, and print each miss and the figures."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from rich.console import Console
    from rich.progress import track

    from teranga.app.assistant import build_graph, open_library
    from teranga.app.logs import set_up_logs
    from teranga.app.parts import Parts
    from teranga.cli.evaluation import conversations
    from teranga.cli.evaluation.playing import holds_conversations, play, read_cases
    from teranga.cli.evaluation.report import as_text, report
    from teranga.domain.cases import Case

    set_up_logs("WARNING")
    parts, is_whole = Parts(), holds_conversations(cases)
    scripts = read_cases(cases, conversations.Script) if is_whole else []
    single = [] if is_whole else read_cases(cases, Case)
    library = open_library(parts, wait=True)
    assistant, model = build_graph(parts, library), library.current()
    began, console = time.monotonic(), Console(stderr=True)
    playing = partial(track, console=console, transient=True, disable=not console.is_terminal)
    found: dict[str, Any] = {"model": parts.settings.model_name, "encoder": model.has_encoder}
    if is_whole:
        found |= conversations.report([conversations.play(assistant, s) for s in playing(scripts)])
    else:
        results = [play(assistant, case, model.shop.profile.country) for case in playing(single)]
        found |= report(results, time.monotonic() - began)
    show(dumps(found, ensure_ascii=False) if json else as_text(found))
