"""A shop folder, read whole and kept current."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from teranga.domain.profile import Profile
from teranga.domain.records import Record
from teranga.knowledge.examples import Example, parse_examples
from teranga.knowledge.orders import OrdersFile
from teranga.knowledge.passages import Passage
from teranga.knowledge.profile_file import ProfileFile
from teranga.knowledge.reading import read_passages
from teranga.knowledge.watched import Watched

_CLUTTER = {"thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Shop:
    profile: Profile = field(default_factory=Profile)
    passages: list[Passage] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    # None when the shop keeps no such file.
    orders: list[Record] | None = None
    # The files that cannot be read, each with its cause.
    problems: dict[str, str] = field(default_factory=dict)
    # Questions, each with an answer that staff have marked as wrong for it.
    mistakes: list[tuple[str, str]] = field(default_factory=list)


class ShopFolder:
    """`keep_in` is a folder for the last good version of each file."""

    def __init__(self, path: Path, keep_in: Path | None = None) -> None:
        self.path = path
        self._keep_in = keep_in
        self._profile = ProfileFile(path, keep_in)
        self._examples = Watched(path / "examples.csv", parse_examples, keep_in)
        self._knowledge: dict[str, Watched[list[Passage]]] = {}
        self._orders: OrdersFile | None = None

    def read(self) -> Shop:
        """The shop as it is now. Only the files that changed are parsed again."""
        self._knowledge = {name: self._watched(name) for name in self._knowledge_files()}
        profile = self._profile.current()
        if self._orders is None or self._orders.country != profile.country:
            self._orders = OrdersFile(self.path, profile.country)
        files: list[Watched[Any]] = [self._profile, self._examples, self._orders]
        files += self._knowledge.values()
        for file in files:
            file.refresh()
        return Shop(
            profile,
            [passage for file in self._knowledge.values() for passage in file.value or []],
            self._examples.value or [],
            self._orders.value,
            {str(file.path.relative_to(self.path)): file.problem for file in files if file.problem},
        )

    def _watched(self, name: str) -> Watched[list[Passage]]:
        return self._knowledge.get(name) or Watched(
            self.path / "knowledge" / name, partial(read_passages, name), self._keep_in
        )

    def _knowledge_files(self) -> list[str]:
        root = self.path / "knowledge"
        paths = (path.relative_to(root) for path in sorted(root.rglob("*")) if path.is_file())
        return [
            path.as_posix()
            for path in paths
            # Office keeps a "~$" twin of an open file, and editors a "~" one.
            if not any(part.startswith((".", "~$", "__")) for part in path.parts)
            and not path.name.endswith("~")
            and path.name.lower() not in _CLUTTER
        ]
