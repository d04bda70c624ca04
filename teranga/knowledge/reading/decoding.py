"""Bytes to text."""

import unicodedata

import charset_normalizer


class UnreadableError(Exception):
    """The message names the cause, in words for the shop's owner."""


def decode(data: bytes) -> str:
    best = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if best is None or "\x00" in str(best):
        raise UnreadableError("it is not text: save it again as UTF-8")
    return unicodedata.normalize("NFC", "\n".join(str(best).splitlines()))
