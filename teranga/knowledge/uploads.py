"""Changes to a shop's folder that come from staff. A file is read whole before it is saved."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from teranga.domain.profile import Profile
from teranga.domain.records import phones_in
from teranga.knowledge.examples import parse_examples
from teranga.knowledge.orders import parse_orders
from teranga.knowledge.own_files import TOP_FILES, is_shared, own_files
from teranga.knowledge.profile_file import parse_profile
from teranga.knowledge.reading import UnreadableError, read_passages
from teranga.knowledge.reading.decoding import EmptyError
from teranga.knowledge.watched import MAX_FILE_BYTES, write_whole

_MAX_NAME_BYTES = 200


class UploadError(Exception):
    """`fault` is one word for the catalogues, and `cause` is the reader's, in English."""

    def __init__(self, fault: str, cause: str = "") -> None:
        super().__init__(fault, cause)
        self.fault, self.cause = fault, cause


@dataclass(frozen=True)
class Uploads:
    folder: Path
    profile: Callable[[], Profile]
    # False for the example shop, and for a host that only holds a copy of another's folder.
    is_own: bool

    def files(self) -> dict[str, Path]:
        return dict(sorted(own_files(self.folder).items()))

    def save(
        self, filename: str, data: bytes, *, as_orders: bool, public_phones: bool = False
    ) -> tuple[str, int]:
        """Return its name in the folder, and how many entries were read from it."""
        if len(data) > MAX_FILE_BYTES:
            raise UploadError("too_large")
        name = "orders.csv" if as_orders else self._place(filename)
        if as_orders and not filename.lower().endswith((".csv", ".tsv", ".txt")):
            raise UploadError("orders_as_csv")
        try:
            count = self._entries(name, data, public_phones=public_phones)
        except EmptyError:
            count = 0
        except UnreadableError as error:
            raise UploadError("unreadable", str(error)) from None
        if not count:
            raise UploadError("empty")
        self._change(lambda: write_whole(self.folder / name, data))
        return name, count

    def remove(self, name: str) -> None:
        if name != "shop.toml" and (path := self.files().get(name)):
            self._change(path.unlink)

    def _change(self, action: Callable[[], None]) -> None:
        if not self.is_own:
            raise UploadError("not_own")
        try:
            action()
        except OSError as error:
            raise UploadError("not_written", error.strerror or "") from None

    def _place(self, filename: str) -> str:
        """That of the file which it replaces, so that no old price stays beside the new."""
        base = PurePosixPath(filename.replace("\\", "/")).name.strip()
        if base.lower() in TOP_FILES:
            return base.lower()
        name = f"knowledge/{base}"
        fits = base.isprintable() and 0 < len(base.encode()) <= _MAX_NAME_BYTES
        if not (fits and is_shared(name)) or base.startswith("~$"):
            raise UploadError("bad_name")
        same = [old for old, path in self.files().items() if path.name.lower() == base.lower()]
        return same[0] if len(same) == 1 else name

    def _entries(self, name: str, data: bytes, *, public_phones: bool) -> int:
        profile = self.profile()
        if name == "shop.toml":
            # The shop's token goes to these addresses, so only the server may change them.
            if parse_profile(data).endpoints != profile.endpoints:
                raise UploadError("endpoints")
            return int(bool(data.strip()))
        if name == "examples.csv":
            return len(parse_examples(data))
        if name == "orders.csv":
            return len(parse_orders(data, profile.country))
        passages = read_passages(name, data)
        if any(_is_an_order(passage.cells, profile.country) for passage in passages[:20]):
            raise UploadError("private")
        cells = (cell for passage in passages[:200] for _, cell in passage.cells)
        if not public_phones and any(_is_a_phone(cell, profile.country) for cell in cells):
            raise UploadError("phones")
        return len(passages)


def _is_a_phone(cell: str, country: str) -> bool:
    return not any(map(str.isalpha, cell)) and len(cell) > 7 and bool(phones_in(cell, country))


def _is_an_order(cells: tuple[tuple[str, str], ...], country: str) -> bool:
    """The bot would read such a row, with its phone, to anyone."""
    rows = ("\t".join(" ".join(cell.split()) for cell in row) for row in zip(*cells, strict=True))
    with suppress(UnreadableError):
        return any(order.phones for order in parse_orders("\n".join(rows).encode(), country))
    return False
