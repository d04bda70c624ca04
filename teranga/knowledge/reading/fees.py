"""Reads a table of delivery fees into zones."""

import re
from collections.abc import Iterator

from teranga.domain.catalogue import Zone
from teranga.domain.text import fold
from teranga.knowledge.reading.findings import Notice
from teranga.knowledge.reading.sheet import Sheet, is_private

DELIVERY = re.compile(r"\b(livraisons?|expeditions?|delivery|shipping|transport)\b")
FREE = re.compile(r"\W*(gratuite?s?|offerte?|free)\W*")
_OPTIONAL = re.compile(r"express|urgen|rapide|nuit|supplement")
_NOT_SERVED = re.compile(r"\b(pas de livr|non (livr|desserv)|ne livr|no deliv|not deliv|^non$)")


def is_about_delivery(sheet: Sheet) -> bool:
    if "place" in sheet.roles:
        return "name" not in sheet.roles or sheet.places("name") > sheet.places("place")
    return bool(DELIVERY.match(fold(sheet.name))) and "name" in sheet.roles


def places_in(cell: str) -> tuple[str, ...]:
    """ "Dakar (Plateau, Fann)" names three places."""
    names = re.split(r"[,;()\n]|/| - | et | and | & ", cell)
    return tuple(name.strip(" .…") for name in names if any(map(str.isalpha, name)))


def read(sheet: Sheet) -> Iterator[Zone | Notice]:
    # Of "Zone" and "Quartiers", the one with more names lists the places.
    columns, rows = sheet.places("place") or sheet.places("name"), sheet.table.rows
    listed = max(columns, key=lambda n: len({p for row in rows for p in places_in(row.cells[n])}))
    fee_at, header, group = sheet.places("price")[0], sheet.table.header, ""
    for row in rows:
        if len(row.filled) == 1:
            group = group if sheet.is_remark(row) else row.filled[0]
            continue
        if not (places := places_in(row.cells[listed])):
            continue
        written, cell = row.cells[fee_at], sheet.cell(row, fee_at)
        fee = 0 if FREE.fullmatch(fold(written)) else sheet.source.currency.parse(written)
        served = not any(_NOT_SERVED.search(fold(text)) for text in row.filled)
        if fee is None and served:
            yield Notice(sheet.source.name, cell, "this is not one amount, so a person quotes it")
        name = next((row.cells[n] for n in columns if n != listed and row.cells[n]), group)
        delay = sheet.value(row, "delay")
        for place in sheet.places("delay")[:1] if delay.isdecimal() else ():
            delay = " ".join([delay, *re.findall(r"\((.+)\)", header[place])])
        others = [n for n in sheet.places("price")[1:] if row.cells[n]]
        # Which of several fees applies is for a person to say, unless the others are optional.
        is_open = any(not _OPTIONAL.search(fold(header[n])) for n in others)
        shown = [*[fee_at] * is_open, *others, *sheet.places("detail", "note")]
        facts = [f"{header[n].lower()} : {row.cells[n]}" for n in shown if row.cells[n]]
        yield Zone(
            places,
            None if is_open else fee,
            delay,
            name,
            served,
            facts=tuple(fact for fact in facts if not is_private(fact)),
            source=sheet.source.name,
            cell=cell,
        )
