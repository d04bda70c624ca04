"""Reads `orders.csv`, which is private: it never becomes a passage."""

import re
from functools import partial
from pathlib import Path

from teranga.domain.records import Record, phones_in
from teranga.knowledge.reading import columns, grids, tables
from teranga.knowledge.reading.decoding import UnreadableError, decode
from teranga.knowledge.watched import Watched

# In this order, since "Date de commande" and "Numéro de téléphone" also look like references.
_COLUMNS = {
    "phone": ("telephone tel phone whatsapp portable mobile cellulaire gsm", "contact"),
    "date": ("date",),
    "status": ("statut status etat situation state suivi",),
    "amount": ("montant amount total", "prix price somme"),
    "reference": ("commande order cmd", "reference ref", "id n no numero number code"),
}
_NEEDED = {"phone": "Téléphone", "status": "Statut", "reference": "N° commande"}


class OrdersFile(Watched[list[Record]]):
    def __init__(self, shop_dir: Path, country: str, *, settles: bool = False) -> None:
        # No copy is kept, as it would be one more place that holds customers' numbers.
        parse = partial(parse_orders, country=country)
        super().__init__(shop_dir / "orders.csv", parse, None, settles=settles)
        self.country = country

    @property
    def records(self) -> list[Record] | None:
        """None if there is no such file. Empty while it cannot be read: a person then answers."""
        return [] if self.problem else self.value


def parse_orders(data: bytes, country: str) -> list[Record]:
    grid = grids.from_text(decode(data))
    if not grid:
        return []
    table = tables.with_header(
        grid, is_header=lambda cells: _NEEDED.keys() <= _places(cells).keys()
    )
    places = _places(table.header)
    if missing := [name for field, name in _NEEDED.items() if field not in places]:
        raise UnreadableError(f"it needs a column named {missing[0]}")
    records = []
    for row in table.rows:
        cells = {field: row.cells[place] for field, place in places.items()}
        phone = cells.pop("phone")
        if re.fullmatch(r"[\d.,]+E\+\d+", phone):
            raise UnreadableError(
                f"line {row.line}: a phone number was rounded: format that column as text"
            )
        if cells["reference"] and cells["status"]:
            records.append(Record(phones=phones_in(phone, country), **cells))
    return records


def _places(header: list[str]) -> dict[str, int]:
    names, places = list(header), {}
    for field, words in _COLUMNS.items():
        if (place := columns.find(names, *words)) is not None:
            places[field], names[place] = place, ""
    return places
