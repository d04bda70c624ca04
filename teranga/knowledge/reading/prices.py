"""Reads the price cells of one row: each pack or size, its tiers, and a sale with its dates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import zip_longest

from teranga.domain.catalogue import Variant
from teranga.domain.money import FIGURE, SIGN, Currency
from teranga.domain.text import fold
from teranga.knowledge.causes import Cause
from teranga.knowledge.reading.columns import PACKAGING, is_sold_out
from teranga.knowledge.reading.findings import Notice
from teranga.knowledge.reading.grids import Row
from teranga.knowledge.reading.sheet import Sheet

_PRICE_WORDS = re.compile(
    rf"(?i)\b(prix|price|tarifs?|pv|pu|de vente|vente|selling|sales?|variant"
    rf"|r[ée]gul\w+|public|normal|(au )?d[ée]tail|retail|ttc|ht|(en )?({SIGN}))\b|\[.*]"
)
_PER = re.compile(
    rf"(?i)(?:/ ?|\b(?:le|la|au|par|per|du) |\b(?:à )?l['’])"
    rf"(?:{PACKAGING}|m[èe]tre|m|unité|pièce)\b"
)
_SINGLE = re.compile(r"(a l'|l'|la |par )?(unite|unitaire|unit|piece)")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)|\b(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)\b")


_AMOUNT = rf"(?P<amount>{FIGURE} ?(?:{SIGN})?)(?!\w)"
_FROM = r"(?:[àa] partir de|d[èe]s|from) (?P<count>\d{1,3})\b(?![ .]\d{3})"
_TIERS = (
    re.compile(
        rf"(?i)[(,;]? ?(?:(?:prix (?:de )?)?gros )?{_FROM}[^\d()]{{0,25}}{_AMOUNT}[^\d(),;]*\)?"
    ),
    re.compile(
        rf"(?i)[(,;] ?(?:(?:prix (?:de )?)?gros:? )?{_AMOUNT}[^\d(),;]{{0,15}}{_FROM}[^\d(),;]*\)?"
    ),
)


def tiers_in(text: str, currency: Currency) -> tuple[tuple[tuple[int, int], ...], str]:
    """Read "(600 F à partir de 12)" and "dès 5 sacs : 2 600". Return the other words too."""
    tiers = []
    for form in _TIERS:
        for found in form.finditer(text):
            if (price := currency.parse(found["amount"]) or 0) > int(found["count"]):
                tiers.append((int(found["count"]), price))
                text = text.replace(found[0], " ")
    return tuple(tiers), text.strip()


def is_a_tier_of(price: int, lower: int) -> bool:
    """Whether a lower amount is near enough to be the same article's price in bulk."""
    return lower < price < 2 * lower


def priced(sheet: Sheet, row: Row, base: Variant) -> Iterator[Variant | Notice]:
    """Make a variant for each selling price of the row."""
    places, variants = sheet.places("price"), []
    for place in [p for p in places if any(map(str.isalnum, row.cells[p]))] or places[:1]:
        variant = _at(sheet, row, place, base)
        if variant.price is None and variant.available and not variant.price_text:
            cause = "unclear_price" if row.cells[place] else "no_price"
            yield Notice(base.source, variant.cell, Cause(cause, {"name": variant.name}))
        variants.append(variant)
    if len(variants) == 1:
        try:
            variants = [replace(variants[0], price=_sale_price(sheet, row) or variants[0].price)]
        except ValueError:
            yield Notice(base.source, variants[0].cell, Cause("sale_dates"))
            variants = [replace(variants[0], price=None)]
    tiered = _with_tiers(sheet, row, _by_pack(sheet, row, variants))
    yield from (_with_noted_tiers(sheet, v) for v in tiered) if len(tiered) == 1 else tiered


def _with_noted_tiers(sheet: Sheet, variant: Variant) -> Variant:
    for fact in variant.facts:
        tiers, _ = tiers_in(f"({fact})", sheet.source.currency)
        if tiers and all(is_a_tier_of(variant.price or 0, price) for _, price in tiers):
            others = tuple(other for other in variant.facts if other != fact)
            variant = replace(variant, tiers=(*variant.tiers, *tiers), facts=others)
    return variant


def _at(sheet: Sheet, row: Row, place: int, base: Variant) -> Variant:
    written, header = row.cells[place], sheet.table.header[place]
    per = _PER.search(written)
    price = sheet.source.currency.parse(_PER.sub("", written)) or None  # 0 is a price left unset
    if len(sheet.places("price")) > 1:
        label = " ".join(re.sub(r"\(\W*\)", "", _PRICE_WORDS.sub("", header)).split()).strip(" /-:")
        label = re.sub(r"(?i)^(le|la|au|par|du) |^\((.*)\)$", r"\2", label)
        label = re.sub(r"(?<=\d) ?(\"|”|'')", " pouces", label)
        label = label[:1].lower() + label[1:] if label[1:2].islower() else label
    else:
        per = per or _PER.search(header)
        label = ""
    if per and not _SINGLE.fullmatch(fold(per[0])):
        label = f"{label} {re.sub('^/ ?', 'le ', per[0].lower())}".strip()
    is_out = bool(is_sold_out(written))
    figures = re.findall(r"\d[\d .,]*", written)
    says = (
        price is None and not is_out and len(figures) < 2 and re.search(r"[^\W\d]{2}|[€$]", written)
    )
    return replace(
        base,
        options=(*base.options, label) if label else base.options,
        price=price,
        price_text=written if says else "",
        available=base.available and not is_out,
        cell=sheet.cell(row, place),
    )


def _by_pack(sheet: Sheet, row: Row, variants: list[Variant]) -> list[Variant]:
    """Name a pack by its size, and have it share its stock with the single piece."""
    size = sheet.value(row, "pack_size")
    if not (size.isdecimal() and int(size)) or len(variants) != 2:
        return variants
    single, pack = sorted(variants, key=lambda variant: variant.price or 0)
    if not (pack.options and re.match(PACKAGING, fold(pack.options[-1]))):
        return variants
    if int(size) == 1:
        return (
            [replace(pack, options=pack.options[:-1])] if single.price == pack.price else variants
        )
    named = (*pack.options[:-1], f"{pack.options[-1]} de {size}")
    return [replace(single, stock_taken=1 / int(size)), replace(pack, options=named)]


def _with_tiers(sheet: Sheet, row: Row, variants: list[Variant]) -> list[Variant]:
    """Give each wholesale price to the variant whose price is just above it."""
    for place in sheet.places("wholesale"):
        price = sheet.source.currency.parse(row.cells[place])
        dearer = [v for v in variants if price and v.price and price < v.price < 2 * price]
        start = re.search(
            r"\d+", f"{sheet.table.header[place]} {sheet.value(row, 'wholesale_from')}"
        )
        if price and dearer and (start or len(sheet.places("wholesale")) == 1):
            nearest = min(dearer, key=lambda variant: variant.price or 0)
            tiers = (*nearest.tiers, (int(start[0]) if start else 0, price))
            variants = [replace(v, tiers=tiers) if v is nearest else v for v in variants]
    return variants


def _sale_price(sheet: Sheet, row: Row) -> int | None:
    """The sale's price, while it is in force."""
    if not (price := sheet.source.currency.parse(sheet.value(row, "sale_price"))):
        return None
    for place in sheet.places("sale_dates"):
        days = [_day(found) for found in _DATE.finditer(row.cells[place])]
        if row.cells[place] and not days:
            raise ValueError
        starts = len(days) > 1 or re.search(
            r"debut|start|from|du$", fold(sheet.table.header[place])
        )
        for day, is_start in zip_longest(days, [starts][: len(days)]):
            if sheet.source.today < day if is_start else sheet.source.today > day:
                return None
    return price


def _day(found: re.Match[str]) -> date:
    year, month, day = map(int, found.groups()[:3] if found[1] else found.groups()[:2:-1])
    return date(year + 2000 * (year < 100), month, day)
