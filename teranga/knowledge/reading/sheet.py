"""A table whose columns have roles, and the meaning of the cells that many tables share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from teranga.domain.text import fold
from teranga.knowledge.reading.columns import is_sold_out
from teranga.knowledge.reading.findings import Source
from teranga.knowledge.reading.grids import Row
from teranga.knowledge.reading.headers import Table

# A lone cell with more words is a remark, and not a title or the name of a group of rows.
TITLE_WORDS = 4

NO = re.compile(r"non?|n|false|faux|0|-1|[x✗❌]")
_DRAFT = re.compile(r"draft|brouillon|archive\w*|hidden|masque|cache|prive|private|inactif|staging")
_PRIVATE = re.compile(
    r"\b(prix d'achat|achete|fournisseur|marge|revient a|dernier prix|ne pas dire)\b"
)


_NO_CATEGORY = re.compile(
    r"(feuil|feuille|sheet|table|page|export)\W*\d*|all|tous|uncategorized|non classe|default title"
    r"|.*\b(tarifs?|prix|prices?|catalogue|stock|menu|carte|produits|products|articles|20\d\d)\b.*"
)


def categories_in(titles: Iterable[str]) -> tuple[str, ...]:
    """The titles that name a kind of goods, as a customer is shown them."""
    bare = (re.sub(r"(?i)^(nos|our) | *\(.*\)$", "", title) for title in titles)
    names = (name.capitalize() if name.isupper() else name for name in bare if name)
    return tuple(name for name in dict.fromkeys(names) if not _NO_CATEGORY.fullmatch(fold(name)))


def is_private(remark: str) -> bool:
    return bool(_PRIVATE.search(fold(remark)))


def stock_in(cell: str) -> tuple[bool, int | None]:
    """Whether a stock cell means "available", and its count if it has one."""
    text = fold(cell).strip()
    if count := re.fullmatch(r"(-?\d[\d ]{0,9})([.,]\d+)?( ?[a-z]+)?", text):
        number = int(count[1].replace(" ", ""))
        return number > 0, max(number, 0)
    return not (is_sold_out(cell) or (NO.fullmatch(text) and text != "x")), None


@dataclass(frozen=True)
class Sheet:
    source: Source
    # The sheet's name, or the heading above a document's table.
    name: str
    table: Table
    roles: list[str]
    in_workbook: bool = False

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        return {role: [n for n, r in enumerate(self.roles) if r == role] for role in self.roles}

    def places(self, *roles: str) -> list[int]:
        return sorted(place for role in roles for place in self._places.get(role, ()))

    def values(self, row: Row, *roles: str) -> list[str]:
        return [row.cells[place] for place in self.places(*roles) if row.cells[place]]

    def value(self, row: Row, role: str) -> str:
        return next(iter(self.values(row, role)), "")

    def cell(self, row: Row, place: int) -> str:
        """A cell's address, as a spreadsheet shows it."""
        high, low = divmod(self.table.offset + place, 26)
        letters = (chr(64 + high) if high else "") + chr(65 + low)
        address = f"{letters}{row.line}" if row.line else row.filled[0]
        return f"{self.name}!{address}" if self.in_workbook else address

    def is_remark(self, row: Row) -> bool:
        if len(row.filled) != 1:
            return False
        return len(re.sub(r"\(.*\)$", "", row.filled[0]).split()) > TITLE_WORDS

    def is_published(self, row: Row) -> bool:
        flags = [fold(value) for value in self.values(row, "published")]
        states = [*flags, *map(fold, self.values(row, "status"))]
        return not (any(map(NO.fullmatch, flags)) or any(map(_DRAFT.fullmatch, states)))
