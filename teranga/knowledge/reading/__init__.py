"""Turns a shop's files, as people save them, into products, zones and passages."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from teranga.knowledge.causes import Cause
from teranga.knowledge.reading import documents, grids, pdf, prose, tables, workbooks
from teranga.knowledge.reading.capped import capped
from teranga.knowledge.reading.decoding import EmptyError, UnreadableError, decode
from teranga.knowledge.reading.findings import Finding, Layout, Notice, Source

__all__ = ["UnreadableError", "read_file"]

# A date, a time and a name: a line of an exported chat.
_CHAT_LINE = re.compile(
    r"(?m)^\W*\d{1,4}[/.-]\d\d?[/.-]\d{1,4},? (?:à )?\d\d?[:h]\d\d[^\n]{0,60}: "
)


def read_file(source: Source, data: bytes) -> list[Finding]:
    """The ending of the file's name says how to read it."""
    if not data.strip():
        raise EmptyError("empty")
    findings = list(_findings(source, data))
    if all(isinstance(finding, Layout) for finding in findings):
        raise EmptyError("only_a_header")
    return findings


def _findings(source: Source, data: bytes) -> Iterator[Finding]:
    suffix = PurePath(source.name).suffix.lower()
    if suffix in {".csv", ".tsv"}:
        yield from tables.read(source, grids.from_text(decode(data)))
    elif suffix in {".xlsx", ".xlsm", ".xls", ".ods"}:
        for name, grid in capped(workbooks.sheets, data):
            yield from tables.read(source, grid, name, in_sheet=True)
    elif suffix in {".md", ".markdown", ".txt"}:
        yield from _text(source, decode(data), plain=suffix == ".txt")
    elif suffix == ".pdf":
        yield from _text(source, capped(pdf.as_text, data), plain=True)
    elif suffix in {".docx", ".html", ".htm"}:
        convert = documents.from_word if suffix == ".docx" else documents.from_html
        yield from _text(source, capped(convert, data), plain=False)
    else:
        is_picture = suffix in {".jpg", ".jpeg", ".png", ".webp", ".heic", ".gif"}
        raise UnreadableError("picture" if is_picture else "other_kind")


def _text(source: Source, text: str, *, plain: bool) -> Iterator[Finding]:
    if len(_CHAT_LINE.findall(text)) > 1:
        yield Notice(source.name, "", Cause("chat"))
    elif grids.is_tabbed(text):
        yield from tables.read(source, grids.from_text(text))
    else:
        yield from prose.read(source, text, plain=plain)
