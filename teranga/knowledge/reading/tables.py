"""Finds a table's header, and makes a passage of each row."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from teranga.domain.cells import as_typed
from teranga.knowledge.passages import Passage
from teranga.knowledge.reading import columns
from teranga.knowledge.reading.decoding import UnreadableError
from teranga.knowledge.reading.grids import Grid, Row

_ROWS_ABOVE_HEADER = 20
# A lone cell with more words is a remark, and not a title or the name of a group of rows.
_TITLE_WORDS = 4
_FIGURE = re.compile(r"[\d\s.,/:+-]*\d[\d\s.,/:+-]*(f|fcfa|f cfa|cfa|xof|€)?", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: Grid


def with_header(grid: Grid, is_header: Callable[[list[str]], bool] | None = None) -> Table:
    """Drop the titles above the header. Every row comes back as wide as the header."""
    widths = Counter(len(row.filled) for row in grid if len(row.filled) > 1)
    usual = widths.most_common(1)[0][0] if widths else 2
    candidates = [
        position
        for position, row in enumerate(grid[:_ROWS_ABOVE_HEADER])
        if len(row.filled) > 1 and all(map(_can_name_a_column, row.filled))
    ]
    is_header = is_header or _names_known_columns
    known = [position for position in candidates if is_header(grid[position].cells)]
    wide = [position for position in candidates if len(grid[position].filled) >= usual]
    if not (known or wide):
        raise UnreadableError("no header was found: add a row that names the columns")
    position = (known or wide)[0]
    header = grid[position].cells
    rows = [_fitted(row, header) for row in grid[position + 1 :] if row.cells != header]
    return Table(header, rows)


def passages(source: str, grid: Grid, heading: str = "") -> Iterator[Passage]:
    if all(len(row.filled) == 1 for row in grid):
        if len(grid) == 1 and len(grid[0].filled[0].split()) <= _TITLE_WORDS:
            return
        yield from (Passage(source, row.filled[0], heading=heading) for row in grid)
        return
    if _is_bare_faq(grid):
        grid = [Row(0, ["question", "answer"]), *grid]
    table = with_header(grid)
    if faq := _faq_columns(table.header):
        for row in table.rows:
            question, answer = (as_typed(row.cells[position]) for position in faq)
            if answer:
                yield Passage(source, answer, question or None)
        return
    group = ""
    for row in table.rows:
        if row.filled[0].casefold() in {"total", "totaux", "sous-total"}:
            continue
        if len(row.filled) > 1:
            cells = tuple(pair for pair in zip(table.header, row.cells, strict=True) if pair[1])
            text = "\n".join(f"{name} : {value}" if name else value for name, value in cells)
            yield Passage(source, text, heading=f"{heading} {group}".strip(), cells=cells)
        elif len(row.filled[0].split()) > _TITLE_WORDS:
            yield Passage(source, row.filled[0], heading=heading)
        else:
            group = row.filled[0]


def _can_name_a_column(cell: str) -> bool:
    return len(cell) <= 60 and not _FIGURE.fullmatch(cell)


def _names_known_columns(cells: list[str]) -> bool:
    short = (cell for cell in cells if len(cell.split()) <= 4)
    return len({columns.role_of(cell) for cell in short} - {None}) > 1


def _fitted(row: Row, header: list[str]) -> Row:
    if any(row.cells[len(header) :]):
        raise UnreadableError(
            f"line {row.line} has more cells than the header: "
            'put quotes (") around a cell that holds the separator'
        )
    return Row(row.line, (row.cells + [""] * len(header))[: len(header)])


def _is_bare_faq(grid: Grid) -> bool:
    first = grid[0]
    return (
        len(first.filled) == 2
        and first.cells[0].endswith("?")
        and not _names_known_columns(first.cells)
    )


def _faq_columns(header: list[str]) -> tuple[int, int] | None:
    def best(role: str, plainest: str) -> int | None:
        names = [name if columns.role_of(name) == role else "" for name in header]
        plain = columns.find(names, plainest)
        return plain if plain is not None else next((i for i, n in enumerate(names) if n), None)

    question, answer = best("question", "question q"), best("answer", "reponse answer")
    return None if question is None or answer is None else (question, answer)
