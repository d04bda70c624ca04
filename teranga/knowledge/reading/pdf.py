"""A PDF's text, with its aligned columns rewritten as tables."""

import io
import re
from collections.abc import Iterator
from itertools import groupby

from teranga.knowledge.reading.decoding import UnreadableError

MAX_PAGES = 200


def as_text(data: bytes) -> str:
    from pypdf import PdfReader  # few shops have a PDF, so few workers pay for the import

    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > MAX_PAGES:
            raise UnreadableError(f"it has more than {MAX_PAGES} pages: split it")
        printed = (page for page in pages if "/Contents" in page)
        text = "\n".join(page.extract_text(extraction_mode="layout") for page in printed)
    except UnreadableError:
        raise
    except Exception:  # noqa: BLE001 - pypdf fails on a damaged file in many ways
        raise UnreadableError("it is damaged, locked by a password, or not a PDF") from None
    if not text.strip():
        raise UnreadableError("it holds pictures and no text: type it, or export it with text")
    return "\n".join(_lines(text))


def _lines(text: str) -> Iterator[str]:
    rows = [re.split(r"\s{3,}", line.strip()) for line in text.splitlines()]
    # Blank lines between the rows of a table are only spacing.
    spaced: list[list[str]] = []
    for row in rows:
        last_filled = next((earlier for earlier in reversed(spaced) if any(earlier)), [])
        while len(row) > 1 and len(last_filled) == len(row) and not any(spaced[-1]):
            spaced.pop()
        spaced.append(row)
    for width, group in groupby(spaced, key=len):
        block = list(group)
        if width > 1 and len(block) > 2:
            table = [block[0], ["---"] * width, *block[1:]]
            yield from ("", *("| " + " | ".join(cells) + " |" for cells in table), "")
        else:
            yield from (" ".join(" ".join(cells).split()) for cells in block)
