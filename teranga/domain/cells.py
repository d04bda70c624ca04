"""CSV that Excel opens as it is, and in which people's text stays text."""

import csv
import io
import re
from collections.abc import Iterable

# Starts with a letter, and yet Excel would read a truth value or a date such as "mars 12".
_NOT_WORDS = re.compile(r"(true|false|vrai|faux|[^\W\d_]{3,9}\.?[ /-]*\d[\d ,/-]*)\s*", re.I)
# A spreadsheet that expects commas ignores our quotes, and starts a cell at each of these.
_INNER_FORMULA = re.compile(r'(?<=[,\t\r\n])(?="*[=+@-])')
_INNER_APOSTROPHE = re.compile(r"""(?<=[,\t\r\n])'(?="*[=+@-])""")


def as_text(text: str) -> str:
    """With an apostrophe wherever a spreadsheet would see a formula, a number or a date."""
    if text and (not text[0].isalpha() or _NOT_WORDS.fullmatch(text)):
        text = f"'{text}"
    return _INNER_FORMULA.sub("'", text)


def as_typed(cell: str) -> str:
    """Undoes `as_text`, and leaves any other cell as it is."""
    bare = _INNER_APOSTROPHE.sub("", cell).removeprefix("'")
    return bare if as_text(bare) == cell else cell


def csv_bytes(rows: Iterable[Iterable[object]], *, first: bool = False) -> bytes:
    lines = io.StringIO()
    # French Excel keeps the comma for decimals, and reads UTF-8 only after the mark.
    csv.writer(lines, delimiter=";").writerows(rows)
    return lines.getvalue().encode("utf-8-sig" if first else "utf-8")
