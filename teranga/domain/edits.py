"""An edit: what staff have changed in the shop without touching its files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from teranga.domain.catalogue import Catalogue, Variant
from teranga.domain.profile import Profile
from teranga.domain.text import fold

EditKind = Literal["price", "stock", "product", "announcement"]
# Stands for a file's name, for a product that no file has.
SOURCE = "catalogue+"
_ABOUT_TIME = re.compile(r"ouvr|ouver|ferm|horaire|heure|demain|aujourd|open|clos|today|tomorrow")


@dataclass(frozen=True)
class Edit:
    id: int
    key: str
    kind: EditKind
    variant: str | None
    # The product's name, or the announcement.
    text: str
    # What the file said when it was made. Once the file says otherwise, the file wins.
    filed: str | None
    # A price; or a stock: 0 for sold out, a count, or None for available.
    value: int | None
    agent: str
    created_at: float
    ends_at: float | None
    ended: Literal["undone", "file", "expired"] | None

    def bears_on(self, message: str) -> bool:
        return bool(_ABOUT_TIME.search(fold(message)))


def filed_value(kind: EditKind, variant: Variant | None) -> str | None:
    """What the files say of the thing that such an edit changes. None if they lack the product."""
    if variant is None:
        return None
    return f"{variant.available} {variant.stock}" if kind == "stock" else str(variant.price)


def edited(filed: Catalogue, edits: Iterable[Edit]) -> Catalogue:
    """Apply the edits, oldest first."""
    variants = dict(filed.by_id)
    for edit in edits:
        id_ = edit.variant or ""
        if edit.filed != filed_value(edit.kind, filed.by_id.get(id_)):
            continue
        if edit.kind == "product":
            variants[id_] = Variant(edit.text, price=edit.value, source=SOURCE)
        elif id_ in variants:
            variants[id_] = _with(edit, variants[id_])
    return filed if variants == filed.by_id else replace(filed, variants=[*variants.values()])


def _with(edit: Edit, variant: Variant) -> Variant:
    if edit.kind == "price":
        tiers = tuple(tier for tier in variant.tiers if tier[1] < (edit.value or 0))
        return replace(variant, price=edit.value, price_text="", tiers=tiers)
    own = {"stock_of": f"{SOURCE}{variant.id}", "stock_taken": 1, "counted_at": edit.created_at}
    return replace(variant, available=edit.value != 0, stock=edit.value or None, **own)  # type: ignore[arg-type]


def day_named(day: date, profile: Profile) -> str:
    return f"{profile.weekday(day)} {day:%d/%m}"


def announced(edit: Edit, profile: Profile, now: float) -> str:
    """An announcement holds dates, since "demain" would be wrong the next day. Add that word."""
    text, today = edit.text, profile.day_at(now)
    for key, day in (("today", today), ("tomorrow", today + timedelta(1))):
        text = text.replace(
            day_named(day, profile), f"{profile.say(key)}, {day_named(day, profile)}"
        )
    return text
