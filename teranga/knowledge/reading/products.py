"""Reads a price list, as a table or as typed lines, into variants."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product as combinations

from teranga.domain.catalogue import Variant, Zone
from teranga.domain.money import FIGURE, PRICED, SIGN
from teranga.domain.text import fold, one_line
from teranga.knowledge.reading import fees, prices, terms
from teranga.knowledge.reading.documents import plain_text
from teranga.knowledge.reading.findings import Notice, Source
from teranga.knowledge.reading.grids import Row
from teranga.knowledge.reading.sheet import NO, SOLD_OUT, Sheet, is_private, stock_in

MAX_COMBINATIONS = 60
# What a variant's row takes from its product's, when it leaves the cell empty.
_INHERITED = ("name", "brand", "category", "other_names", "description", "photo", "tracked")
_NO_CATEGORY = re.compile(
    r"(feuil|feuille|sheet|table|page|export)\W*\d*|all|tous|uncategorized|non classe|default title"
    r"|.*\b(tarifs?|prix|prices?|catalogue|stock|menu|carte|produits|products|articles|20\d\d)\b.*"
)
_TOTAL = re.compile(r"(sous.?|grand )?tota(l|ux)( general| ttc| ht| du .*)?\W*")
_TYPED_PRICE = rf"(?<![\w,.])(?:(?:{SIGN}) ?)?{FIGURE} ?(?:{SIGN})?(?![\w%])"
_LINE = re.compile(
    r"\W*(?:\d\d?[.)] )?(?P<name>\w.{1,70}?) *(?::|=|→|\.{2,}|…+| [-–—] ) *(?P<rest>.*\d.*)"
)
_BARE_LINE = re.compile(rf"(?i)\W*(?P<name>\w.{{1,60}}?) (?:à )?(?P<rest>{FIGURE} ?(?:{SIGN}))")


def read(sheet: Sheet) -> Iterator[Variant | Notice]:
    sheet = _with_telling_details(sheet)
    counted = _counted_columns(sheet)
    for row, group in _product_rows(sheet):
        if not (name := _name(sheet, row)):
            cause = "this price has no product beside it, so it is not used"
            yield Notice(sheet.source.name, sheet.cell(row, sheet.places("price")[0]), cause)
            continue
        base = _variant(sheet, row, name, group, counted)
        choices = [_choices(sheet, row, place) for place in sheet.places("variant")]
        for options in list(combinations(*filter(None, choices)))[:MAX_COMBINATIONS]:
            new = tuple(o for o in options if not re.search(rf"(?i)\b{re.escape(o)}$", name))
            yield from prices.priced(sheet, row, replace(base, options=new))


def _with_telling_details(sheet: Sheet) -> Sheet:
    """Where two rows have one name, make variants of the short columns that tell them apart."""
    keys = [tuple(sheet.values(row, "name", "brand", "variant")) for row in sheet.table.rows]
    twins = {key for key, count in Counter(keys).items() if count > 1}
    rows = [row for row, key in zip(sheet.table.rows, keys, strict=True) if key in twins]
    roles = list(sheet.roles)
    for place in sheet.places("detail", "status", "category", "place"):
        values = {row.cells[place] for row in rows if len(row.filled) > 1}
        if len(values) > 1 and all(len(v) < 30 and not SOLD_OUT.search(fold(v)) for v in values):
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
        head = heads.get(parent) or (
            above if not is_named and sheet.values(row, "variant") else None
        )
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
    is_out = any(SOLD_OUT.search(fold(note)) for note in notes)
    on_order = [v for v in sheet.values(row, "stock") if re.search(r"commande|order", fold(v))]
    details = [
        f"{header[p].lower()} : {row.cells[p]}"
        for p in sheet.places("detail", "delay")
        if fold(row.cells[p]) not in {"", "oui"}
    ]
    facts = [plain_text(fact) for fact in [*sheet.values(row, "note"), *on_order, *details]]
    path = re.split(r" ?[>/] ?|, ", sheet.value(row, "category"))
    categories = [c.capitalize() if c.isupper() else c for c in (sheet.name, group, *path) if c]
    other_names = re.split(r"[,;/|]", ",".join(sheet.values(row, "other_names")))
    return Variant(
        name,
        available=not is_out and all(available for available, _ in stocks.values()),
        stock=counts[0] if counts else None,
        stock_of=f"{name} {' '.join(sheet.values(row, 'variant'))}",
        categories=tuple(
            c for c in dict.fromkeys(categories) if not _NO_CATEGORY.fullmatch(fold(c))
        ),
        other_names=tuple(other.strip() for other in other_names if other.strip()),
        facts=tuple(
            one_line(f, 120) for f in facts if not (is_private(f) or SOLD_OUT.search(fold(f)))
        ),
        description=one_line(plain_text(" ".join(sheet.values(row, "description"))), 400),
        reference=sheet.value(row, "reference"),
        photo=next(iter(re.findall(r"https?://[^\s,)]+", sheet.value(row, "photo"))), ""),
        source=sheet.source.name,
    )


def from_lines(
    source: Source, lines: list[str], heading: str
) -> tuple[list[Variant | Zone], list[str]]:
    """Read the lines that are typed as "Riz 25 kg : 14 500 F", and return the others too."""
    found = [list(_typed(source, line, heading)) for line in lines]
    priced = [line for line, items in zip(lines, found, strict=True) if items]
    is_a_list = len(priced) > 2 or (
        priced and 2 * len(priced) > len(lines) and PRICED.search(fold(priced[0]))
    )
    if not is_a_list:
        return [], lines
    return [item for items in found for item in items], [x for x in lines if x not in set(priced)]


def _typed(source: Source, line: str, heading: str) -> Iterator[Variant | Zone]:
    found = _LINE.fullmatch(line) or _BARE_LINE.fullmatch(line) if len(line) < 250 else None
    if not found or terms.states_one(f"{heading} {line}") or len(found["name"].split()) > 9:
        return
    name = found["name"].strip(" *_")
    offers: list[tuple[str, str]] = []
    is_fee = fees.DELIVERY.search(fold(f"{heading} {name}"))
    for part in [found["rest"]] if is_fee else re.split(r", (?=\D)| / | ; | \| ", found["rest"]):
        amounts = [m for m in re.finditer(f"(?i){_TYPED_PRICE}", part) if _is_a_price(source, m[0])]
        if offers and not amounts:  # "7 500 F (terminé, en rupture)"
            offers[-1] = f"{offers[-1][0]} {part.strip('() ')}", offers[-1][1]
            continue
        if len(amounts) != 1:
            return
        label = f"{part[: amounts[0].start()]} {part[amounts[0].end() :]}"
        offers.append(
            (" ".join(re.sub(r"[():]|\.$", " ", label).split()).strip(" ,-/"), amounts[0][0])
        )
    if any(
        len(label.split()) > 4 or re.match(r"\d\d \d|a partir|des ", fold(label))
        for label, _ in offers
    ):
        return
    category = heading.capitalize() if heading.isupper() else heading
    categories = (category,) if category and not _NO_CATEGORY.fullmatch(fold(category)) else ()
    for label, written in offers:
        price = source.currency.parse(written)
        if is_fee:
            places = fees.places_in(
                re.sub(r"(?i)^(frais de )?(livraison|delivery)( (à|a|sur|vers|to))?\b", "", name)
            )
            yield from [Zone(places, price, label, source=source.name, cell=name)] if places else ()
        else:
            is_out = bool(SOLD_OUT.search(fold(label)))
            options = (label,) if label and not is_out else ()
            yield Variant(
                name,
                options,
                price,
                available=not is_out,
                categories=categories,
                source=source.name,
                cell=name,
            )


def _is_a_price(source: Source, written: str) -> bool:
    amount = source.currency.parse(written)
    is_round = amount is not None and amount >= 100 and amount % 25 == 0 and amount < 10**7
    return amount is not None and (is_round or bool(PRICED.search(fold(written))))
