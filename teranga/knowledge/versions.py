"""Tells which of the shop's files an upload is a new version of, and what it would change."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from teranga.domain.catalogue import Variant, Zone
from teranga.domain.quoting import Quoting
from teranga.domain.text import fold, one_line, tokens
from teranga.knowledge.passages import Passage
from teranga.knowledge.reading.findings import Finding

# What phones and people add to a name: "(1)", "-2", "v3", "copie de", a date.
_ADDED = re.compile(r"\d+|v|copie|copy|de|of|final|new|nouveau|nouvelle|maj|bis")


@dataclass(frozen=True)
class Difference:
    """One entry that changes. A side is None where it has no such entry."""

    name: str
    before: Variant | Zone | Passage | None
    after: Variant | Zone | Passage | None


def is_named_alike(one: str, other: str) -> bool:
    ours, theirs = (
        [word for word in tokens(PurePosixPath(name).stem) if not _ADDED.fullmatch(word)]
        for name in (one, other)
    )
    return ours == theirs


def shared_entries(old: Sequence[Finding], new: Sequence[Finding]) -> float:
    """The share of the shorter one's products, places and questions that the other has too."""
    ours, theirs = _by_name(old).keys(), _by_name(new).keys()
    return len(ours & theirs) / (min(len(ours), len(theirs)) or 1)


def differences(old: Sequence[Finding], new: Sequence[Finding]) -> list[Difference]:
    """What changes first, then what goes, then what is new."""
    before, after = _by_name(old), _by_name(new)
    found = [
        Difference(_name(entry), before.get(key), after.get(key))
        for key, entry in (before | after).items()
        if _told(before.get(key)) != _told(after.get(key))
    ]
    return sorted(found, key=lambda one: (one.before is None, one.after is None))


def _by_name(findings: Iterable[Finding]) -> dict[str, Variant | Zone | Passage]:
    return {fold(_name(x)): x for x in findings if isinstance(x, Variant | Zone | Passage)}


def _name(entry: Variant | Zone | Passage) -> str:
    if isinstance(entry, Passage):
        return entry.question or entry.heading or entry.text[:60]
    return entry.name if isinstance(entry, Variant) else ", ".join(entry.places)


def _told(entry: Variant | Zone | Passage | None) -> object:
    if isinstance(entry, Variant):
        return entry.price, entry.available, entry.tiers
    return (entry.fee, entry.served) if isinstance(entry, Zone) else entry and entry.text


def worded(difference: Difference, say: Quoting) -> str:
    """Such as "Louche : 1 200 F → 1 500 F"."""

    def side(entry: Variant | Zone | Passage | None) -> str:
        if isinstance(entry, Variant):
            return say.price(replace(entry, facts=()))
        if isinstance(entry, Zone):
            return say.fee(entry) if entry.served else "—"
        return one_line(entry.text, 80) if entry else "—"

    change = f"{side(difference.before)} → {side(difference.after)}"
    return say("offer", name=one_line(difference.name, 80), price=change)
