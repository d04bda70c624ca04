"""A shop folder, read whole and kept current."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from teranga.domain.catalogue import Catalogue
from teranga.domain.edits import Edit, edited
from teranga.domain.profile import Profile
from teranga.domain.records import Record
from teranga.knowledge.catalogue import assemble
from teranga.knowledge.causes import Cause
from teranga.knowledge.example import example_files
from teranga.knowledge.examples import Example, parse_examples
from teranga.knowledge.orders import OrdersFile, orders_path
from teranga.knowledge.own_files import own_files
from teranga.knowledge.passages import Passage
from teranga.knowledge.photos import photos_among
from teranga.knowledge.profile_file import ProfileFile
from teranga.knowledge.reading import read_file
from teranga.knowledge.reading.findings import Finding, Layout, Notice, Source
from teranga.knowledge.watched import Watched


@dataclass(frozen=True)
class Shop:
    profile: Profile = field(default_factory=Profile)
    passages: list[Passage] = field(default_factory=list)
    catalogue: Catalogue = field(default_factory=Catalogue)
    # How each table was read, and what is held back.
    layouts: list[Layout] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    # None when the shop keeps no such file.
    orders: list[Record] | None = None
    # The files that cannot be read, each with its cause.
    problems: dict[str, Cause] = field(default_factory=dict)
    # When each file of `knowledge/` was last saved.
    saved_at: dict[str, float] = field(default_factory=dict)
    # Questions, each with an answer that staff tied it to and that no file now gives.
    phrasings: list[tuple[str, str]] = field(default_factory=list)
    # Questions, each with an answer that staff have marked as wrong for it.
    mistakes: list[tuple[str, str]] = field(default_factory=list)

    # The files of `photos/`, by the words of their names.
    photos: dict[str, Path] = field(default_factory=dict)
    # The catalogue as the files have it, before staff's edits.
    filed: Catalogue = field(default_factory=Catalogue)
    announcements: list[Edit] = field(default_factory=list)

    def with_edits(self, edits: Sequence[Edit]) -> "Shop":
        announcements = [edit for edit in edits if edit.kind == "announcement"]
        catalogue = edited(self.filed, edits) if edits else self.filed
        return replace(self, catalogue=catalogue, announcements=announcements)

    def is_withheld(self, source: str) -> bool:
        """Whether a file cannot be read now. Its last good version only tells what it is about."""
        return f"knowledge/{source}" in self.problems


def source_of(name: str, profile: Profile) -> Source:
    """Describe a file of `knowledge/` to its reader."""
    name = name.removeprefix("knowledge/")
    return Source(
        name, profile.currency, profile.day_at(time.time()), profile.columns.get(name, {})
    )


class ShopFolder:
    """`keep_in` is a folder for the last good version of each file. See `Watched` for `settles`."""

    def __init__(self, path: Path, keep_in: Path | None = None, *, settles: bool = False) -> None:
        self.path = path
        self._keep_in, self._settles = keep_in, settles
        self._profile = ProfileFile(path, keep_in, settles=settles)
        self._examples = Watched(path / "examples.csv", parse_examples, keep_in, settles=settles)
        self._knowledge: dict[str, tuple[Source, Watched[list[Finding]]]] = {}
        self._orders: OrdersFile | None = None
        self._findings: list[Finding] = []
        self._assembled: tuple[Catalogue, list[Notice]] = Catalogue(), []
        self._reading = threading.Lock()

    def read(self) -> Shop:
        """The shop as it is now. Only the files that changed are parsed again."""
        with self._reading:
            return self._read()

    def _read(self) -> Shop:
        profile, paths = self._profile.current(), own_files(self.path)
        example = example_files(paths)
        unused = example.names if example.superseded else frozenset()
        names = sorted(name for name in paths.keys() - unused if name.startswith("knowledge/"))
        self._knowledge = {name: self._watched(source_of(name, profile)) for name in names}
        orders = orders_path(self.path), profile.country
        if self._orders is None or (self._orders.path, self._orders.country) != orders:
            self._orders = OrdersFile(*orders, settles=self._settles)
        knowledge = [file for _, file in self._knowledge.values()]
        files: list[Watched[Any]] = [self._profile, self._examples, self._orders, *knowledge]
        for file in files:
            file.refresh()
        findings = [finding for file in knowledge for finding in file.value or []]
        if findings != self._findings:
            self._findings, self._assembled = findings, assemble(findings, profile.currency)
        catalogue, notices = self._assembled
        cause = Cause("example")
        return Shop(
            profile,
            [finding for finding in findings if isinstance(finding, Passage)],
            catalogue,
            [finding for finding in findings if isinstance(finding, Layout)],
            [
                *notices,
                *(Notice(name.removeprefix("knowledge/"), "", cause) for name in sorted(unused)),
            ],
            self._examples.value or [],
            None if self._orders.path.name in unused else self._orders.records,
            {str(file.path.relative_to(self.path)): file.problem for file in files if file.problem},
            {source.name: file.saved_at for source, file in self._knowledge.values()},
            photos=photos_among(paths),
            filed=catalogue,
        )

    def _watched(self, source: Source) -> tuple[Source, Watched[list[Finding]]]:
        """A file is read anew on a new day, as a sale may have ended, and for a new role."""
        name = f"knowledge/{source.name}"
        if (known := self._knowledge.get(name)) and known[0] == source:
            return known
        read = partial(read_file, source)
        return source, Watched(self.path / name, read, self._keep_in, settles=self._settles)
