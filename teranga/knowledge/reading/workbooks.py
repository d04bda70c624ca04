"""A workbook's sheets as their owner sees them: formatted, and less what is hidden or struck."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from teranga.knowledge.reading.decoding import UnreadableError
from teranga.knowledge.reading.grids import Grid, Row

MAX_UNZIPPED_BYTES = 50 * 1024 * 1024
MAX_CELLS = 1_000_000
_HIDDEN_IN_ODS = re.compile(rb'table:visibility="(collapse|filter)"|line-through-style="solid"')


def sheets(data: bytes) -> list[tuple[str, Grid]]:
    """Each visible sheet. A hidden one was hidden for a reason."""
    try:
        if not zipfile.is_zipfile(io.BytesIO(data)):
            _refuse_hidden_in_xls(data)
            return list(_other_sheets(data))
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED_BYTES:
            raise UnreadableError("too_large_opened")
        if "content.xml" not in archive.namelist():
            return list(_xlsx_sheets(data))
        if _HIDDEN_IN_ODS.search(archive.read("content.xml")):
            raise UnreadableError("hidden_cells")
        return list(_other_sheets(data))
    except (UnreadableError, MemoryError):
        raise
    except Exception:  # noqa: BLE001 - each library fails on a damaged file in many ways
        raise UnreadableError("damaged", kind="Excel") from None


def _refuse_hidden_in_xls(data: bytes) -> None:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    lines = (
        line
        for sheet in book.sheets()
        for line in (*sheet.rowinfo_map.values(), *sheet.colinfo_map.values())
    )
    if any(line.hidden for line in lines) or any(font.struck_out for font in book.font_list):
        raise UnreadableError("hidden_cells")


def _other_sheets(data: bytes) -> Iterator[tuple[str, Grid]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name)
            _check_size(about.name, sheet.height * sheet.width)
            rows = enumerate(sheet.to_python(skip_empty_area=False), start=1)
            grid = [Row(line, [_shown(value) for value in values]) for line, values in rows]
            yield about.name, [row for row in grid if row.filled]


def _check_size(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise UnreadableError("too_many_cells", name=name)


def _xlsx_sheets(data: bytes) -> Iterator[tuple[str, Grid]]:
    import openpyxl

    for sheet in openpyxl.load_workbook(io.BytesIO(data), data_only=True, rich_text=True):
        if sheet.sheet_state == "visible":
            yield sheet.title, _grid(sheet)


def _grid(sheet: Any) -> Grid:
    # `iter_rows` would make a cell for each blank up to the farthest one that was ever touched.
    texts = {place: text for place, cell in sheet._cells.items() if (text := _text(cell))}
    for merged in sheet.merged_cells.ranges:
        if text := texts.get((merged.min_row, merged.min_col), ""):
            _check_size(sheet.title, merged.size["rows"] * merged.size["columns"])
            # A title that spans columns is said once. A name or a price holds for each cell.
            spreads = text[0].isdigit() and len(text) < 16
            texts |= {p: text for p in merged.cells if spreads or p[1] == merged.min_col}
    hidden_rows = {number for number, row in sheet.row_dimensions.items() if row.hidden}
    hidden_columns = {
        number
        for span in sheet.column_dimensions.values()
        if span.hidden
        for number in range(span.min, span.max + 1)
    }
    seen = {
        p: t for p, t in texts.items() if p[0] not in hidden_rows and p[1] not in hidden_columns
    }
    lines, width = sorted({row for row, _ in seen}), max((column for _, column in seen), default=0)
    _check_size(sheet.title, len(lines) * width)
    struck = {p for p, cell in sheet._cells.items() if cell.value is not None and cell.font.strike}
    grid = [Row(line, [seen.get((line, n), "") for n in range(1, width + 1)]) for line in lines]
    # With its first cell struck out, a row would pass for a variant of the one above.
    return [row for row in grid if not _starts_struck(row, struck)]


def _starts_struck(row: Row, struck: set[tuple[int, int]]) -> bool:
    first = next(place for place, cell in enumerate(row.cells, start=1) if cell)
    return any((row.line, place) in struck for place in range(1, first))


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, list):  # rich text, struck out in part
        value = "".join(
            str(run) for run in value if not getattr(getattr(run, "font", 0), "strike", 0)
        )
    elif value is None or cell.font.strike:
        return ""
    text, link = _shown(value, cell.number_format), cell.hyperlink and cell.hyperlink.target
    is_web = link and link.startswith("http") and text and text.rstrip("/") not in link
    return f"{text} ({link})" if is_web else text


def _shown(value: object, form: str = "General") -> str:
    match value:
        case bool():
            return "oui" if value else "non"
        case int() | float():
            return _number(value, form.partition(";")[0])
        case datetime() if value.time() != time():
            return f"{value:%d/%m/%Y %H:%M}"
        case date():
            return f"{value:%d/%m/%Y}"
        case time():
            return f"{value:%H:%M}"
        case timedelta():
            return "{}:{:02}".format(*divmod(int(value.total_seconds()) // 60, 60))
    return str(value).strip()


def _number(value: float, form: str) -> str:
    """Apply the parts of a format that change the meaning: a percentage, a mask, a unit."""
    unit = "".join(a or b for a, b in re.findall(r'"([^"]*)"|\[\$([^\]-]*)', form)).strip()
    mask = re.sub(r'"([ .-])"', r"\1", form).replace("\\", "")
    if re.fullmatch(r"0[0#]{5,}|0[0#]*([ .-][0#]{2,}){2,}", mask) and value == int(value):
        digits = str(int(value)).zfill(len(re.findall("[0#]", mask)))
        remaining = iter(digits)
        fits = len(digits) == len(re.findall("[0#]", mask))
        return re.sub("[0#]", lambda _: next(remaining), mask) if fits else digits
    if "%" in re.sub(r'"[^"]*"', "", form):
        value, unit = value * 100, "%"
    if re.match(r"[#, ]*0(?![0#]*[.,]0)", mask) and unit != "%":
        value = round(value)
    # A comma, as 1.125 would be read as a thousand and more.
    figure = f"{value:.6f}".rstrip("0").rstrip(".").replace(".", ",")
    return f"{figure} {unit}".strip()
