"""Turns a shop's files, as people save them, into passages."""

from collections.abc import Iterator
from pathlib import PurePath

from teranga.knowledge.passages import Passage
from teranga.knowledge.reading import grids, pdf, prose, tables
from teranga.knowledge.reading.capped import capped
from teranga.knowledge.reading.decoding import EmptyError, UnreadableError, decode

__all__ = ["UnreadableError", "read_passages"]


def read_passages(source: str, data: bytes) -> list[Passage]:
    """`source` is the file's name, whose ending says how to read it."""
    if not data.strip():
        raise EmptyError("it is empty")
    if passages := list(_passages(source, data)):
        return passages
    raise EmptyError("it is empty, or has only a title or a header")


def _passages(source: str, data: bytes) -> Iterator[Passage]:
    suffix = PurePath(source).suffix.lower()
    if suffix in {".csv", ".tsv"}:
        yield from tables.passages(source, grids.from_text(decode(data)))
    elif suffix in {".xlsx", ".xls", ".ods"}:
        for name, grid in capped(grids.from_workbook, data):
            yield from tables.passages(source, grid, name)
    elif suffix in {".md", ".markdown", ".txt"}:
        text = decode(data)
        if grids.is_tabbed(text):
            yield from tables.passages(source, grids.from_text(text))
        else:
            yield from prose.passages(source, text, plain=suffix == ".txt")
    elif suffix == ".pdf":
        yield from prose.passages(source, capped(pdf.as_text, data), plain=True)
    else:
        raise UnreadableError("this kind of file is not read: save it as CSV, xlsx, text or PDF")
