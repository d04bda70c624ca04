"""Amounts of money: integers in the currency's smallest unit, as people type and read them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Self

from babel.numbers import (
    format_currency,
    format_decimal,
    get_currency_precision,
    get_territory_currencies,
)

from teranga.domain.text import fold

_FRANCS = r"f ?cfa|cfa|francs?(?: cfa)?|frs?|f"
_SIGNS = {
    "XOF": _FRANCS, "XAF": _FRANCS, "GNF": r"fg|francs?|f", "CDF": "fc", "EUR": r"€|euros?",
    "USD": r"\$|dollars?", "CAD": r"\$", "GBP": "£", "NGN": "₦|naira", "GHS": r"gh₵|₵|cedis?",
    "MAD": r"dhs?|dirhams?", "MRU": r"um|ouguiyas?", "GMD": r"dalasis?", "KES": "kshs?",
}  # fmt: skip
SIGN = "|".join([*map(str.lower, _SIGNS), *dict.fromkeys(_SIGNS.values())])
FIGURE = r"(?:\d{1,3}(?:[ .,']\d{3})+(?:[.,]\d\d?)?(?!\d)|\d{1,12}(?:[.,]\d+)?)"
# In folded text: a figure that is surely money, as it has a currency's sign.
PRICED = re.compile(rf"(?<![\d.,])({FIGURE}) ?(?:{SIGN})(?![a-z'])")
_AMOUNT = re.compile(rf"(?:({SIGN}) ?)?({FIGURE}) ?(k|mille)? ?({SIGN})?\.?(?: ?ttc)?")


_TYPED = re.compile(rf"(?i)(?<![\w,.])(?:(?:{SIGN}) ?)?{FIGURE}(?: ?(?:{SIGN}))?(?![\w%])")


def is_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(fold(text).strip()))


@dataclass(frozen=True)
class Currency:
    code: str

    @classmethod
    @cache
    def of(cls, country: str) -> Self:
        return cls(next(iter(get_territory_currencies(country)), "XOF"))

    @property
    def unit(self) -> int:
        return int(10 ** get_currency_precision(self.code))

    def parse(self, text: str) -> int | None:
        """None unless the whole text is one amount of this currency: 1.750, 1 750 F or 1750.0."""
        if not (found := _AMOUNT.fullmatch(" ".join(fold(text).split()))):
            return None
        before, figure, thousands, after = found.groups()
        ours = f"{self.code.lower()}|{_SIGNS.get(self.code, '')}"
        if not re.fullmatch(ours, before or after or self.code.lower()):
            return None
        if re.match(r"[1-9]\d{0,2}[ .,']\d{3}(?!\d)", figure):
            figure = re.sub(r"[ .,'](?=\d{3})", "", figure)
        if " " in figure or "'" in figure or len(re.findall("[.,]", figure)) > 1:
            return None
        amount = Decimal(figure.replace(",", ".")) * self.unit * (1000 if thousands else 1)
        return int(amount) if amount == int(amount) else None

    def amounts_in(self, text: str) -> list[int]:
        """The amounts that a sentence writes with this currency's sign."""
        found = (self.parse(priced[0]) for priced in PRICED.finditer(fold(text)))
        return [amount for amount in found if amount is not None]

    def prices_in(self, line: str) -> list[tuple[re.Match[str], int]]:
        """The figures of a typed line that have the currency's sign, or else the round ones."""
        found = [(m, n) for m in _TYPED.finditer(line) if (n := self.parse(m[0])) is not None]
        signed = [(m, n) for m, n in found if re.search(f"(?i){SIGN}", m[0])]
        return signed or [(m, n) for m, n in found if 100 <= n < 10**7 and n % 25 == 0]

    def plain(self, amount: int) -> str:
        """In whole units, as a program or a form's field reads it."""
        return str(Decimal(amount) / self.unit)

    def show(self, amount: int, language: str = "fr") -> str:
        if _SIGNS.get(self.code) == _FRANCS:  # written the same way in both languages
            shown = f"{format_decimal(amount, locale='fr')} F"
        else:
            shown = format_currency(Decimal(amount) / self.unit, self.code, locale=language)
        return " ".join(shown.split())  # plain spaces, which an SMS can carry
