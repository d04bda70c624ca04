"""An order or a payment, as the shop's own file or system has it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from teranga.domain.phones import canonical_phone
from teranga.domain.text import tokens


@dataclass(frozen=True)
class Record:
    reference: str
    phones: frozenset[str]
    status: str
    amount: str = ""
    date: str = ""

    def is_called(self, reference: str) -> bool:
        """ "CA-0101" answers to "ca0101", and to "101"."""
        ours, theirs = (
            [token.lstrip("0") for token in tokens(text)] for text in (self.reference, reference)
        )
        return bool(theirs) and "".join(theirs) in {"".join(ours[i:]) for i in range(len(ours))}


def phones_in(cell: str, country: str) -> frozenset[str]:
    typed = re.split(r"[/;,]| ou | et | or ", cell)
    return frozenset(filter(None, (canonical_phone(number, country) for number in typed)))


def own(records: Iterable[Record], phone: str, reference: str | None = None) -> list[Record]:
    """The one gate between a record and a customer."""
    return [
        record
        for record in records
        if phone in record.phones and (not reference or record.is_called(reference))
    ]
