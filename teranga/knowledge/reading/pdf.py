"""A PDF's text, column after column, with its aligned cells rewritten as tables."""

import io
import re
from collections.abc import Iterator
from itertools import groupby
from statistics import median

from teranga.knowledge.reading.decoding import UnreadableError

MAX_PAGES = 200
_ENDS_ON_A_PRICE = re.compile(r"[^\W\d].*\d{3}\W*([^\W\d]{1,5}\W*){0,2}")


def as_text(data: bytes) -> str:
    from pypdf import PdfReader

    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > MAX_PAGES:
            raise UnreadableError("too_many_pages", count=MAX_PAGES)
        printed = [page for page in pages if "/Contents" in page]
        texts = [
            (page.extract_text(extraction_mode="layout"), page.extract_text()) for page in printed
        ]
    except (UnreadableError, MemoryError):
        raise
    except Exception:  # noqa: BLE001 - pypdf fails on a damaged file in many ways
        raise UnreadableError("damaged", kind="PDF") from None
    # The layout misses the text that a design tool draws inside forms.
    text = "\n".join(
        _by_columns(laid_out) if 1.2 * _letters(laid_out) >= _letters(plain) else plain
        for laid_out, plain in texts
    )
    if not text.strip():
        raise UnreadableError("scanned")
    return "\n".join(_lines(text))


def _letters(text: str) -> int:
    return len("".join(text.split()))


def _by_columns(page: str) -> str:
    """Put the right column under the left, if each is a text or a price list of its own."""
    lines = page.splitlines()
    starts = [gap.end() for line in lines for gap in re.finditer(r"(?<=\S) {3,}(?=[^\W\d])", line)]
    for start in sorted(set(starts), key=starts.count, reverse=True)[:3]:
        cut = start - 2
        pairs = [(line[:cut].strip(), line[cut:].strip()) for line in lines]
        # A title may run across both columns.
        across = [n for n, line in enumerate(lines) if len(line[cut - 1 : cut + 1].strip()) == 2]
        sides = [(lines[n].strip(), "") if n in across else pair for n, pair in enumerate(pairs)]
        both = [pair for pair in sides if all(pair)]
        if len(both) > 2 and len(across) < len(both) / 2 and _stand_alone(both):
            return "\n".join(side[column] for column in (0, 1) for side in [*sides, ("", "")])
    return page


def _stand_alone(pairs: list[tuple[str, str]]) -> bool:
    sides = list(zip(*pairs, strict=True))
    are_lists = all(median(bool(_ENDS_ON_A_PRICE.fullmatch(x)) for x in side) for side in sides)
    are_prose = all(median(len(x.split()) * ("   " not in x) for x in side) >= 4 for side in sides)
    return are_lists or are_prose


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
