"""Text with the differences that people do not mean taken out."""

import re
import unicodedata

_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ŋ": "ng", "ɛ": "e", "ɔ": "o", "\u2019": "'"})
_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """Lower case, with no accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_LETTERS)


def tokens(text: str) -> list[str]:
    """The folded words and numbers. "500g" is two tokens."""
    return re.findall(r"\d+|[^\W\d_]+", fold(text))


def as_typed(text: str) -> str:
    """A browser sends each line break as two characters, even those of a field she left alone."""
    return text.replace("\r\n", "\n").strip()


def one_line(text: str, length: int) -> str:
    """So that a customer's words cannot pass for a line of Teranga's own."""
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def cut(text: str, length: int) -> str:
    """Shorten a long text between two words, and never inside a figure such as "7 000"."""
    if len(text) <= length:
        return text
    start = text[:length]
    return (start.rpartition(" ")[0].rstrip("0123456789 .,\u00a0\u202f") or start) + "…"
