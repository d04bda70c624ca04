"""Reads `orders.csv` or `orders.xlsx`, which is private: it never becomes a passage."""

import io
import re
import zipfile
from functools import partial
from pathlib import Path

from teranga.domain.records import Record, phones_in
from teranga.knowledge.own_files import ORDER_FILES
from teranga.knowledge.reading import columns, grids, headers, workbooks
from teranga.knowledge.reading.capped import capped
from teranga.knowledge.reading.decoding import UnreadableError, decode
from teranga.knowledge.watched import Watched, stamp_of

# In this order, since "Date de commande" and "Numéro de téléphone" also look like references.
_COLUMNS = {
    "phone": ("telephone tel phone whatsapp portable mobile cellulaire gsm", "contact"),
    "date": ("date",),
    "status": ("statut status etat situation state suivi",),
    "amount": ("montant amount total", "prix price somme"),
    "reference": ("commande order cmd", "reference ref", "id n no numero number code"),
}
_NEEDED = {"phone": "Téléphone", "status": "Statut", "reference": "N° commande"}


def orders_path(shop_dir: Path) -> Path:
    """The one of the two files that was last written."""
    present = [path for name in ORDER_FILES if (path := shop_dir / name).is_file()]
    return max(present, key=lambda path: stamp_of(path) or (), default=shop_dir / ORDER_FILES[0])


class OrdersFile(Watched[list[Record]]):
    def __init__(self, path: Path, country: str, *, settles: bool = False) -> None:
        # No copy is kept, as it would be one more place that holds customers' numbers.
        parse = partial(parse_orders, country=country)
        super().__init__(path, parse, None, settles=settles)
        self.country = country

    @property
    def records(self) -> list[Record] | None:
        """None if there is no such file. Empty while it cannot be read: a person then answers."""
        return [] if self.problem else self.value


def parse_orders(data: bytes, country: str) -> list[Record]:
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return _records(grids.from_text(decode(data)), country)
    sheets = [grid for _, grid in capped(workbooks.sheets, data)]
    # A sheet for each month is usual, and so is one that holds something else.
    books = [
        grid for grid in sheets if any(_NEEDED.keys() <= _places(r.cells).keys() for r in grid[:20])
    ]
    return [record for grid in books or sheets[:1] for record in _records(grid, country)]


def _records(grid: grids.Grid, country: str) -> list[Record]:
    if not grid:
        return []
    table = headers.with_header(
        grid, is_header=lambda cells: _NEEDED.keys() <= _places(cells).keys()
    )
    places = _places(table.header)
    if missing := [name for field, name in _NEEDED.items() if field not in places]:
        raise UnreadableError("missing_column", name=missing[0])
    records = []
    for row in table.rows:
        cells = {field: row.cells[place] for field, place in places.items()}
        phone = cells.pop("phone")
        if re.fullmatch(r"[\d.,]+E\+\d+", phone):
            raise UnreadableError("rounded_phone", line=row.line)
        if cells["reference"] and cells["status"]:
            records.append(Record(phones=phones_in(phone, country), **cells))
    return records


def _places(header: list[str]) -> dict[str, int]:
    names, places = list(header), {}
    for field, words in _COLUMNS.items():
        if (place := columns.find(names, *words)) is not None:
            places[field], names[place] = place, ""
    return places
