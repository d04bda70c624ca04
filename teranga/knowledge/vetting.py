"""Checks a file that staff upload, and finds its place in the shop's folder."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from teranga.domain.catalogue import Variant, Zone
from teranga.domain.profile import Profile
from teranga.domain.records import phones_in
from teranga.domain.wording import locale
from teranga.knowledge.causes import Cause
from teranga.knowledge.examples import parse_examples
from teranga.knowledge.orders import parse_orders
from teranga.knowledge.own_files import ORDER_FILES, TOP_FILES, is_shared
from teranga.knowledge.passages import Passage
from teranga.knowledge.profile_file import parse_profile
from teranga.knowledge.reading import UnreadableError, read_file
from teranga.knowledge.reading.decoding import EmptyError
from teranga.knowledge.reading.findings import Notice
from teranga.knowledge.shop import source_of
from teranga.knowledge.watched import MAX_FILE_BYTES

_MAX_NAME_BYTES = 200


class UploadError(Exception):
    """`fault` is one word for the locales, and `cause` is the reader's."""

    def __init__(self, fault: str, cause: Cause | None = None) -> None:
        super().__init__(fault, cause)
        self.fault, self.cause = fault, cause

    def said(self, language: str) -> str:
        words = locale(language, __package__)
        why = self.cause and words["upload.cause"].format(cause=self.cause.said(language))
        return f"{words[f'upload.{self.fault}']} {why or ''}".strip()


def name_for(filename: str, files: Mapping[str, Path], *, as_orders: bool) -> str:
    """The name of the file that it replaces, if any, so that no old price stays beside the new."""
    if as_orders:
        if not filename.lower().endswith((".csv", ".tsv", ".txt", ".xlsx")):
            raise UploadError("orders_as_csv")
        return "orders.xlsx" if filename.lower().endswith(".xlsx") else "orders.csv"
    base = PurePosixPath(filename.replace("\\", "/")).name.strip()
    if base.lower() in TOP_FILES:
        return base.lower()
    name = f"knowledge/{base}"
    fits = base.isprintable() and 0 < len(base.encode()) <= _MAX_NAME_BYTES
    if not (fits and is_shared(name)):
        raise UploadError("bad_name")
    same = [old for old, path in files.items() if path.name.lower() == base.lower()]
    return same[0] if len(same) == 1 else name


def count_entries(name: str, data: bytes, profile: Profile, *, public_phones: bool = True) -> int:
    """How many entries the bot would read from the file. It is refused if there is none."""
    if len(data) > MAX_FILE_BYTES:
        raise UploadError("too_large")
    try:
        count = _entries(name, data, profile, public_phones=public_phones)
    except EmptyError:
        count = 0
    except UnreadableError as error:
        raise UploadError("unreadable", error.cause) from None
    if not count:
        raise UploadError("empty")
    return count


def _entries(name: str, data: bytes, profile: Profile, *, public_phones: bool) -> int:
    if name == "shop.toml":
        # The shop's token goes to these addresses, so only the server may change them.
        if parse_profile(data).endpoints != profile.endpoints:
            raise UploadError("endpoints")
        return int(bool(data.strip()))
    if name == "examples.csv":
        return len(parse_examples(data))
    if name in ORDER_FILES:
        return len(parse_orders(data, profile.country))
    findings = read_file(source_of(name, profile), data)
    entries = [found for found in findings if isinstance(found, Passage | Variant | Zone)]
    if not entries and any(isinstance(found, Notice) for found in findings):
        raise UploadError("private")
    cells = (cell for entry in entries[:200] for _, cell in getattr(entry, "cells", ()))
    if not public_phones and any(_is_a_phone(cell, profile.country) for cell in cells):
        raise UploadError("phones")
    return len(entries)


def _is_a_phone(cell: str, country: str) -> bool:
    return not any(map(str.isalpha, cell)) and len(cell) > 7 and bool(phones_in(cell, country))
