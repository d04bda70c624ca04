"""Reads a table of prices into variants."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product as combinations

from teranga.domain.catalogue import Variant
from teranga.domain.text import fold, one_line
from teranga.knowledge.causes import Cause
from teranga.knowledge.reading import prices
from teranga.knowledge.reading.columns import is_sold_out
from teranga.knowledge.reading.documents import plain_text
from teranga.knowledge.reading.findings import Notice
from teranga.knowledge.reading.grids import Row
from teranga.knowledge.reading.sheet import NO, Sheet, categories_in, is_private, stock_in

MAX_COMBINATIONS = 60
# What a variant's row takes from its product's, when it leaves the cell empty.
_INHERITED = ("name", "brand", "category", "other_names", "description", "photo", "tracked")

_TOTAL = re.compile(r"(sous.?|grand )?tota(l|ux)( general| ttc| ht| du .*)?\W*")


def read(sheet: Sheet) -> Iterator[Variant | Notice]:
    sheet = _with_telling_details(sheet)
    counted = _counted_columns(sheet)
    for row, group in _product_rows(sheet):
        if not any(map(str.isalnum, "".join(row.cells))):
            continue
        if not (name := _name(sheet, row)):
            cause = Cause("no_product")
            yield Notice(sheet.source.name, sheet.cell(row, sheet.places("price")[0]), cause)
            continue
        base = _variant(sheet, row, name, group, counted)
        choices = [_choices(sheet, row, place) for place in sheet.places("variant")]
        for options in list(combinations(*filter(None, choices)))[:MAX_COMBINATIONS]:
            new = tuple(o for o in options if not re.search(rf"(?i)\b{re.escape(o)}$", name))
            yield from prices.priced(sheet, row, replace(base, options=new))


def _with_telling_details(sheet: Sheet) -> Sheet:
    """Where two rows have one name, make variants of the short columns that tell them apart."""
    keys: list[tuple[str, ...]] = []
    for row in sheet.table.rows:
        is_named = sheet.values(row, "name", "brand") or len(row.filled) == 1 or not keys
        keys.append(tuple(sheet.values(row, "name", "brand", "variant")) if is_named else keys[-1])
    twins = {key for key, count in Counter(keys).items() if count > 1}
    rows = [row for row, key in zip(sheet.table.rows, keys, strict=True) if key in twins]
    roles = list(sheet.roles)
    for place in sheet.places("detail", "description", "status", "category", "place"):
        values = {row.cells[place] for row in rows if len(row.filled) > 1}
        if len(values) > 1 and all(len(v) < 30 and not is_sold_out(v) for v in values):
            roles[place] = "variant"
    return replace(sheet, roles=roles)


def _product_rows(sheet: Sheet) -> Iterator[tuple[Row, str]]:
    """Each row that is for sale, with the cells that it inherits, and its group's name."""
    rows = [row for row in sheet.table.rows if not sheet.is_remark(row)]
    has_groups = bool(rows) and len(rows[0].filled) == 1
    parents = {sheet.value(row, "parent").removeprefix("id:") for row in rows} - {""}
    heads: dict[str, Row] = {}
    group, above = "", None
    for row in rows:
        parent, lone = sheet.value(row, "parent").removeprefix("id:"), row.filled[0]
        if len(row.filled) == 1 and (has_groups or lone.isupper() or lone.endswith(":")):
            group, above = lone.rstrip(" :"), None
            continue
        own_keys = parents.intersection(sheet.values(row, "reference"))
        has_price = bool(sheet.values(row, "price", "sale_price"))
        is_named = bool(sheet.values(row, "name", "brand"))
        # A hand-made list writes a name once, and leaves its cell empty on the rows below.
        hangs = not row.cells[sheet.places("name", "brand")[0]] and (
            len(sheet.places("name")) > 1 if is_named else sheet.values(row, "variant")
        )
        head = heads.get(parent) or (above if hangs else None)
        whole = _inheriting(sheet, row, head) if head else row
        heads |= dict.fromkeys({parent, *own_keys} - {"", *heads}, whole)
        above = whole
        is_published = sheet.is_published(row) and (not head or sheet.is_published(head))
        is_sum = _is_a_sum(sheet, row, last=row is rows[-1])
        if is_published and not is_sum and (has_price or (is_named and not own_keys)):
            yield whole, group


def _inheriting(sheet: Sheet, row: Row, head: Row) -> Row:
    cells = list(row.cells)
    for place in sheet.places(*_INHERITED):
        # An export may repeat the product's name before the variant's.
        repeats = sheet.roles[place] == "name" and sheet.values(row, "variant")
        if not cells[place] or (repeats and cells[place].startswith(head.cells[place])):
            cells[place] = head.cells[place]
    return Row(row.line, cells)


def _is_a_sum(sheet: Sheet, row: Row, *, last: bool) -> bool:
    """Total is also a brand of gas and oil."""
    if not _TOTAL.fullmatch(fold(row.filled[0])) or sheet.values(row, "variant"):
        return False
    place, parse = sheet.places("price")[0], sheet.source.currency.parse
    others = [parse(other.cells[place]) or 0 for other in sheet.table.rows if other is not row]
    is_largest = (parse(row.cells[place]) or 0) > 1.5 * max(others, default=0)
    is_plain = fold(row.filled[0]) == "total"
    return (
        not is_plain or is_largest or not row.cells[place] or (last and "brand" not in sheet.roles)
    )


def _name(sheet: Sheet, row: Row) -> str:
    name = ""
    for part in reversed([plain_text(value) for value in sheet.values(row, "name", "brand")]):
        name = name if fold(part) in fold(name) else f"{part} {name}"
    return one_line(re.sub(r" \(https?://\S+\)", "", name), 150)


def _choices(sheet: Sheet, row: Row, place: int) -> list[str]:
    """The options in a cell: "S, M, L" is three, and "42" takes its column's name or unit."""
    cell, header = " ".join(row.cells[place].split()), sheet.table.header[place]
    if not any(map(str.isalnum, cell)) or fold(cell) in {"default title", "n/a"}:
        return []
    choices = re.split(r", |;| ?/ ?(?!\d\b)| ou ", cell)
    if (span := re.fullmatch(r"(?:du )?(\d\d) ?(?:à|au|-) ?(\d\d)", cell)) and span[1] < span[2]:
        choices = [str(size) for size in range(int(span[1]), int(span[2]) + 1)]
    if unit := re.search(r"\((\w{1,5})\)", header):
        form = f"{{}} {unit[1]}"
    else:
        form = f"{header.lower()} {{}}" if header.isalpha() else "{}"
    choices = [choice.strip() for choice in choices if choice.strip()]
    return [form.format(c) if re.fullmatch(r"[\d.,]+", c) else c for c in choices]


def _counted_columns(sheet: Sheet) -> list[int]:
    """The stock columns that hold counts, and not 1 for yes, nor 0 for "nobody counts"."""
    counted = []
    for place in sheet.places("stock"):
        counts = {stock_in(row.cells[place])[1] for row in sheet.table.rows} - {None}
        asks = re.search(r"\?|dispo|avail|(en|in) stock", fold(sheet.table.header[place]))
        if counts - ({0, 1} if asks else {0}):
            counted.append(place)
    return counted


def _variant(sheet: Sheet, row: Row, name: str, group: str, counted: list[int]) -> Variant:
    """All that a row says but its options and its prices."""
    header, flags = sheet.table.header, sheet.values(row, "tracked")
    is_tracked = "tracked" not in sheet.roles or any(not NO.fullmatch(fold(flag)) for flag in flags)
    stocks = {place: stock_in(row.cells[place]) for place in sheet.places("stock") if is_tracked}
    counts = [stocks[p][1] for p in counted if p in stocks and stocks[p][1] is not None]
    notes = sheet.values(row, "note", "status")
    is_out = any(is_sold_out(note) for note in notes)
    on_order = [v for v in sheet.values(row, "stock") if re.search(r"commande|order", fold(v))]
    details = [
        f"{header[p].lower()} : {row.cells[p]}"
        for p in sheet.places("detail", "delay")
        if fold(row.cells[p]) not in {"", "oui"}
    ]
    facts = [plain_text(fact) for fact in [*sheet.values(row, "note"), *on_order, *details]]
    path = re.split(r" ?[>/] ?|, ", sheet.value(row, "category"))
    other_names = re.split(r"[,;/|]", ",".join(sheet.values(row, "other_names")))
    return Variant(
        name,
        available=not is_out and all(available for available, _ in stocks.values()),
        stock=counts[0] if counts else None,
        stock_of=f"{name} {' '.join(sheet.values(row, 'variant'))}",
        categories=categories_in([sheet.name, group, *path]),
        other_names=tuple(other.strip() for other in other_names if other.strip()),
        facts=tuple(one_line(f, 120) for f in facts if not (is_private(f) or is_sold_out(f))),
        description=one_line(plain_text(" ".join(sheet.values(row, "description"))), 400),
        reference=sheet.value(row, "reference"),
        photo=next(
            iter(
                re.findall(r"(?i)https?://[^\s,)]+|[^,]+\.(?:jpe?g|png)", sheet.value(row, "photo"))
            ),
            "",
        ),
        source=sheet.source.name,
    )
