"""A shop folder, read whole and kept current."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from teranga.domain.profile import Profile
from teranga.domain.records import Record
from teranga.knowledge.example import example_files
from teranga.knowledge.examples import Example, parse_examples
from teranga.knowledge.orders import OrdersFile
from teranga.knowledge.own_files import own_files
from teranga.knowledge.passages import Passage
from teranga.knowledge.profile_file import ProfileFile
from teranga.knowledge.reading import read_passages
from teranga.knowledge.watched import Watched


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

    def is_withheld(self, source: str) -> bool:
        """Whether a file cannot be read now. Its last good passages only tell what it is about."""
        return f"knowledge/{source}" in self.problems


class ShopFolder:
    """`keep_in` is a folder for the last good version of each file. See `Watched` for `settles`."""

    def __init__(self, path: Path, keep_in: Path | None = None, *, settles: bool = False) -> None:
        self.path = path
        self._keep_in, self._settles = keep_in, settles
        self._profile = ProfileFile(path, keep_in, settles=settles)
        self._examples = Watched(path / "examples.csv", parse_examples, keep_in, settles=settles)
        self._knowledge: dict[str, Watched[list[Passage]]] = {}
        self._orders: OrdersFile | None = None

    def read(self) -> Shop:
        """The shop as it is now. Only the files that changed are parsed again."""
        paths = own_files(self.path)
        example = example_files(paths)
        unused = example.names if example.superseded else frozenset()
        names = sorted(name for name in paths.keys() - unused if name.startswith("knowledge/"))
        self._knowledge = {name: self._watched(name) for name in names}
        profile = self._profile.current()
        if self._orders is None or self._orders.country != profile.country:
            self._orders = OrdersFile(self.path, profile.country, settles=self._settles)
        files: list[Watched[Any]] = [self._profile, self._examples, self._orders]
        files += self._knowledge.values()
        for file in files:
            file.refresh()
        return Shop(
            profile,
            [passage for file in self._knowledge.values() for passage in file.value or []],
            self._examples.value or [],
            None if "orders.csv" in unused else self._orders.records,
            {str(file.path.relative_to(self.path)): file.problem for file in files if file.problem},
        )

    def _watched(self, name: str) -> Watched[list[Passage]]:
        read = partial(read_passages, name.removeprefix("knowledge/"))
        return self._knowledge.get(name) or Watched(
            self.path / name, read, self._keep_in, settles=self._settles
        )
