"""Delimited text and workbooks as rows of cells, with no meaning attached yet."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from teranga.knowledge.reading.decoding import UnreadableError

MAX_UNZIPPED_BYTES = 50 * 1024 * 1024
MAX_CELLS = 1_000_000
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
    except csv.Error as error:
        raise UnreadableError(f"line {reader.line_num}: {error}") from None
    if grid.pop().cells != [_END]:
        line = grid[-1].line + 1 if grid else 1
        raise UnreadableError(f'line {line}: a quote (") is never closed')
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


def from_workbook(data: bytes) -> list[tuple[str, Grid]]:
    return list(_sheets(data))


def _sheets(data: bytes) -> Iterator[tuple[str, Grid]]:
    """Each visible sheet. A hidden one was hidden for a reason."""
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
                raise UnreadableError("it holds more than 50 MB once opened: split it")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name)
            if sheet.height * sheet.width > MAX_CELLS:
                raise UnreadableError(f"sheet {about.name} has over a million cells: split it")
            rows = enumerate(sheet.to_python(), start=1)
            grid = [Row(line, [_shown(value) for value in values]) for line, values in rows]
            yield about.name, [row for row in grid if row.filled]
    except (CalamineError, zipfile.BadZipFile):
        raise UnreadableError("it is damaged, locked by a password, or not a workbook") from None


def _shown(value: object) -> str:
    match value:
        case bool():
            return "oui" if value else "non"
        case float():
            return f"{value:.10f}".rstrip("0").rstrip(".")
        case datetime() if value.time() != time():
            return f"{value:%d/%m/%Y %H:%M}"
        case date():
            return f"{value:%d/%m/%Y}"
        case time():
            return f"{value:%H:%M}"
    return str(value).strip()
