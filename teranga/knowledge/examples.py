"""Reads `examples.csv`, the shop's corrections to the router."""

from dataclasses import dataclass
from typing import get_args

from teranga.domain.messages import Route
from teranga.domain.text import tokens
from teranga.knowledge.reading import columns, grids
from teranga.knowledge.reading.decoding import UnreadableError, decode

_ROUTES: dict[str, Route] = {route: route for route in get_args(Route)} | {
    "not_dispute": "simple",
    "unknown": "simple",
    "litige": "dispute",
    "humain": "human",
    "hors_sujet": "off_topic",
}


@dataclass(frozen=True)
class Example:
    text: str
    route: Route


def parse_examples(data: bytes) -> list[Example]:
    grid = grids.from_text(decode(data))
    for position, row in enumerate(grid):
        text = columns.find(row.cells, "text texte message")
        route = columns.find(row.cells, "route categorie")
        if text is not None and route is not None and text != route:
            return [_example(line, text, route) for line in grid[position + 1 :] if line != row]
    if grid:
        raise UnreadableError("examples_header")
    return []


def _example(row: grids.Row, text: int, route: int) -> Example:
    cells = row.cells + [""] * max(text, route)
    if not (known := _ROUTES.get("_".join(tokens(cells[route])))) or not cells[text]:
        routes = ", ".join(get_args(Route))
        raise UnreadableError("bad_example", line=row.line, routes=routes)
    return Example(cells[text], known)
