"""Finds the tables of a grid, and the header of each."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from teranga.domain.money import SIGN, is_amount
from teranga.domain.text import fold
from teranga.knowledge.reading import columns
from teranga.knowledge.reading.decoding import UnreadableError
from teranga.knowledge.reading.grids import Grid, Row

_ROWS_ABOVE_HEADER = 20
_FIGURE = re.compile(r"[\d\s.,/:+-]*\d[\d\s.,/:+-]*(f|fcfa|f cfa|cfa|xof|€)?", re.IGNORECASE)
_UNIT = re.compile(rf"\(.*\)|\W*(en )?({SIGN}|k?g|[cm]?l|jours|heures|unites|pieces|ttc|ht)?\W*")


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: Grid
    # The lone cells above the header.
    titles: list[str] = field(default_factory=list)
    # How many columns lie to its left.
    offset: int = 0


def with_header(grid: Grid, is_header: Callable[[list[str]], bool] | None = None) -> Table:
    """Set the titles above the header apart. Every row comes back as wide as the header."""
    position = _header_at(grid, is_header or _names_known_columns)
    header, body = grid[position].cells, grid[position + 1 :]
    body = [row for row in body if row.cells != header]
    if body and _continues(header, body[0].cells):
        header, body = _joined(header, body[0].cells), body[1:]
    titles = [row.filled[0] for row in grid[:position] if len(row.filled) == 1]
    return Table(header, [_fitted(row, header) for row in body], titles)


def tables_of(grid: Grid) -> Iterator[Table]:
    """Each table, whether they stand one under another or side by side."""
    first = _header_at(grid, _names_known_columns)
    starts = [0]
    for position in range(first + 2, len(grid)):
        if _heads_a_price_list(grid, position) and grid[position].cells != grid[first].cells:
            while len(grid[position - 1].filled) == 1 and position > starts[-1] + 2:
                position -= 1  # noqa: PLW2901 - its titles go with it
            starts.append(position)
    for start, end in pairwise([*starts, len(grid)]):
        yield from _side_by_side(with_header(grid[start:end]))


def _header_at(grid: Grid, is_header: Callable[[list[str]], bool]) -> int:
    widths = Counter(len(row.filled) for row in grid if len(row.filled) > 1)
    usual = widths.most_common(1)[0][0] if widths else 2
    top = [(position, row) for position, row in enumerate(grid[:_ROWS_ABOVE_HEADER])]
    candidates = [(position, row) for position, row in top if _can_be_a_header(row)]
    known = [position for position, row in candidates if is_header(row.cells)]
    wide = [position for position, row in candidates if len(row.filled) >= usual]
    priced = [position for position in wide if _has_amounts(grid, position + 1)]
    if not (known or wide):
        raise UnreadableError("no_header")
    return min(known[:1] + priced[:1]) if known else wide[0]


def _can_be_a_header(row: Row) -> bool:
    # Shoe sizes may name columns. Prices may not.
    names = [cell for cell in row.filled if not re.fullmatch(r"[1-4]\d", cell)]
    fits = all(len(cell) <= 120 and not _FIGURE.fullmatch(cell) for cell in names)
    sizes = len(row.filled) - len(names)
    return len(row.filled) > 1 and fits and sizes != 1 and not row.filled[0].startswith("# ")


def _has_amounts(grid: Grid, position: int) -> bool:
    return any(is_amount(cell) for row in grid[position : position + 1] for cell in row.filled)


def _names_known_columns(cells: list[str]) -> bool:
    roles = {columns.role_of(cell) for cell in cells if len(cell.split()) <= 4} - {None}
    return len(roles) > 1


def _heads_a_price_list(grid: Grid, position: int) -> bool:
    row = grid[position]
    if any(map(is_amount, row.filled)) or not _can_be_a_header(row):
        return False
    roles = [columns.role_of(cell) for cell in row.filled if len(cell.split()) <= 4]
    after_a_gap = row.line - grid[position - 1].line > 1 or len(grid[position - 1].filled) == 1
    named = roles[:1] in (["name"], ["brand"], ["place"], ["question"]) and len(row.filled[0]) < 16
    if len(roles) < len(row.filled) or not (after_a_gap or (named and "price" in roles)):
        return False
    return _names_known_columns(row.cells) or (
        ("price" in roles or named) and _has_amounts(grid, position + 1)
    )


def _continues(header: list[str], below: list[str]) -> bool:
    """Whether a row is the header's second line: its units, or the sizes under "Prix"."""
    filled = [cell for cell in below if cell]
    first = next(place for place, name in enumerate(header) if name)
    if all(_UNIT.fullmatch(fold(cell)) for cell in filled):
        return True
    hangs = below[first : first + 1] in ([""], [header[first]]) and "" in header[first:]
    return hangs and _can_be_a_header(Row(0, below)) and len(below) <= len(header)


def _joined(header: list[str], below: list[str]) -> list[str]:
    names, above = [], ""
    for name, under in zip(header, below + [""] * len(header), strict=False):
        above = name or above
        if under and under != name:
            names.append(
                f"{above} ({under.strip('()')})"
                if _UNIT.fullmatch(fold(under))
                else f"{above} {under}"
            )
        else:
            names.append(name)
    return names


def _side_by_side(table: Table) -> Iterator[Table]:
    roles = [columns.role_of(name) for name in table.header]
    cuts = [0]
    for place, role in enumerate(roles):
        left = roles[cuts[-1] : place]
        starts_anew = role in {"name", "place"} and (role in left or not table.header[place - 1])
        if starts_anew and "price" in left and "price" in roles[place:]:
            cuts.append(place)
    for start, end in pairwise([*cuts, len(roles)]):
        rows = [Row(row.line, row.cells[start:end]) for row in table.rows]
        yield Table(table.header[start:end], [r for r in rows if r.filled], table.titles, start)


def _fitted(row: Row, header: list[str]) -> Row:
    if any(row.cells[len(header) :]):
        raise UnreadableError("extra_cells", line=row.line)
    return Row(row.line, (row.cells + [""] * len(header))[: len(header)])
