"""What a reader is told of the shop, and what it finds in a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from teranga.domain.catalogue import Variant, Zone
from teranga.domain.money import Currency
from teranga.domain.profile import Role
from teranga.knowledge.causes import Cause
from teranga.knowledge.passages import Passage


@dataclass(frozen=True)
class Source:
    """A file's name, and what its reading depends on."""

    name: str
    currency: Currency = field(default_factory=lambda: Currency("XOF"))
    today: date = date.min
    # The roles that the owner has given to columns, by their names.
    roles: Mapping[str, Role] = field(default_factory=dict)


@dataclass(frozen=True)
class Layout:
    """The role that each column of a table was given."""

    source: str
    sheet: str
    columns: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Notice:
    """Something that is held back, and why, in words for the owner."""

    source: str
    cell: str
    cause: Cause


Finding = Passage | Variant | Zone | Layout | Notice
