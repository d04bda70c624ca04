"""Delimited text as rows of cells, with no meaning attached yet."""

import csv
from collections import Counter
from dataclasses import dataclass

from teranga.knowledge.reading.decoding import UnreadableError

# On a tie the first wins: commas also occur inside French prices and sentences.
_SEPARATORS = "\t;|,"
_END = "END"


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


Grid = list[Row]


def from_text(text: str) -> Grid:
    lines = text.splitlines(keepends=True)
    if lines and lines[0].lower().startswith("sep="):  # Excel's hint to itself
        lines[0] = "\n"
    separator = max(_SEPARATORS, key=lambda candidate: _regular_rows(lines[:200], candidate))
    # An unclosed quote swallows all that follows, and so would swallow this last line.
    reader = csv.reader([*lines, "\n", _END], delimiter=separator, skipinitialspace=True)
    grid = []
    try:
        for cells in reader:
            grid.append(Row(reader.line_num, [cell.strip() for cell in cells]))
    except csv.Error:
        raise UnreadableError("bad_line", line=reader.line_num) from None
    if grid.pop().cells != [_END]:
        line = grid[-1].line + 1 if grid else 1
        raise UnreadableError("open_quote", line=line)
    return [row for row in grid if row.filled]


def is_tabbed(text: str) -> bool:
    """Whether a text file is really a table, as Excel's "Unicode text" is."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return len(lines) > 1 and sum("\t" in line for line in lines) > 0.7 * len(lines)


def _regular_rows(lines: list[str], separator: str) -> int:
    try:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)
