"""Tells what each table of a grid is: a FAQ, prices, fees, customers' data, or other facts."""

import re
from collections.abc import Iterator

from teranga.domain.cells import as_typed
from teranga.domain.text import fold
from teranga.knowledge.causes import Cause
from teranga.knowledge.passages import Passage
from teranga.knowledge.reading import columns, fees, lists, products, terms
from teranga.knowledge.reading.findings import Finding, Layout, Notice, Source
from teranga.knowledge.reading.grids import Grid, Row
from teranga.knowledge.reading.headers import Table, tables_of
from teranga.knowledge.reading.sheet import TITLE_WORDS, Sheet, is_private, stock_in

_NEVER_SHOWN = {"private", "ignored", "wholesale", "tracked", "published", "parent", "sale_dates"}
_A_PERSON = re.compile(r"\W*(noms?|names?|full name)\b(?! d[eu'] ?(la )?(boutique|agence|magasin))")


def read(
    source: Source, grid: Grid, heading: str = "", *, in_sheet: bool = False
) -> Iterator[Finding]:
    if all(len(row.filled) == 1 for row in grid):
        lines = [row.filled[0] for row in grid]
        if len(lines) > 1 or any(len(line.split()) > TITLE_WORDS for line in lines):
            listed, rest = lists.read(source, lines, [heading] if heading else [])
            yield from listed
            yield from (Passage(source.name, line, heading=heading) for line in rest)
        return
    if _is_bare_faq(grid):
        grid = [Row(0, ["question", "answer"]), *grid]
    for table in tables_of(grid):
        if faq := _faq_columns(table.header):
            yield from _faq(source, table, faq)
            continue
        roles = columns.roles_of(table.header, [row.cells for row in table.rows], source.roles)
        sheet = Sheet(source, heading, table, roles, in_sheet)
        named = tuple(pair for pair in zip(table.header, roles, strict=True) if pair[0])
        yield Layout(source.name, heading, named)
        if _is_about_people(sheet):
            cause = Cause("people")
            yield Notice(source.name, sheet.cell(table.rows[0], 0), cause)
        else:
            yield from _remarks(sheet)
            yield from _rows(sheet)


def _rows(sheet: Sheet) -> Iterator[Finding]:
    if "price" in sheet.roles and fees.is_about_delivery(sheet):
        return fees.read(sheet)
    if "price" in sheet.roles and {"name", "brand"} & set(sheet.roles):
        return products.read(sheet)
    return _facts(sheet)


def _remarks(sheet: Sheet) -> Iterator[Passage]:
    """The sentences among the rows, and the titles that state terms of sale."""
    heading = " ".join(dict.fromkeys(filter(None, [sheet.name, *sheet.table.titles[:1]])))
    lone = [row.filled[0] for row in sheet.table.rows if sheet.is_remark(row)]
    stated = [title for title in sheet.table.titles if terms.states_one(f"{heading} {title}")]
    for text in [*stated, *lone]:
        if not is_private(text):
            yield Passage(sheet.source.name, text, heading=sheet.name or heading)


def _facts(sheet: Sheet) -> Iterator[Passage]:
    """Make a passage of each row of a table that has no prices, less its private cells."""
    group = ""
    for row in sheet.table.rows:
        if len(row.filled) == 1:
            group = group if sheet.is_remark(row) else row.filled[0]
        elif row.filled[0].casefold() not in {"total", "totaux", "sous-total"}:
            cells = tuple(
                (name, ("oui" if stock_in(value)[0] else "non") if role == "stock" else value)
                for name, role, value in zip(
                    sheet.table.header, sheet.roles, row.cells, strict=True
                )
                if value and role not in _NEVER_SHOWN and not is_private(value)
            )
            if len(cells) > 1 and sheet.is_published(row):
                text = "\n".join(f"{name} : {value}" if name else value for name, value in cells)
                heading = f"{sheet.name} {group}".strip()
                yield Passage(sheet.source.name, text, heading=heading, cells=cells)


def _is_about_people(sheet: Sheet) -> bool:
    names = [
        fold(sheet.table.header[place]) for place in sheet.places("name", "reference", "detail")
    ]
    of_orders = any(re.search(r"\b(commande|order|cmd)\b", name) for name in names)
    reachable = "phone" in sheet.roles and (of_orders or any(map(_A_PERSON.match, names)))
    return bool(sheet.table.rows) and (reachable or "customer" in sheet.roles)


def _faq(source: Source, table: Table, places: tuple[int, int]) -> Iterator[Passage]:
    for row in table.rows:
        question, answer = (as_typed(row.cells[place]) for place in places)
        if answer:
            yield Passage(source.name, answer, question or None)


def _is_bare_faq(grid: Grid) -> bool:
    first = grid[0]
    asks = len(first.filled) == 2 and first.cells[0].endswith("?")
    return asks and not (len(first.cells[0].split()) <= 4 and _faq_columns(first.cells))


def _faq_columns(header: list[str]) -> tuple[int, int] | None:
    short = [name if len(name.split()) <= 5 else "" for name in header]
    answer = columns.find(short, "reponse answer", "reply response")
    answer = (
        answer
        if answer is not None
        else next(
            (place for place, name in enumerate(short) if columns.role_of(name) == "answer"), None
        )
    )
    if answer is None:
        return None
    short[answer] = ""
    question = columns.find(short, "question q", "demande sujet intitule subject topic titre title")
    is_priced = any(columns.role_of(name) == "price" for name in short)
    if question is None or (is_priced and columns.role_of(short[question]) != "question"):
        return None
    return question, answer
