"""Bytes to text."""

import unicodedata

from bs4.dammit import UnicodeDammit


class UnreadableError(Exception):
    """The message names the cause, in words for the shop's owner."""


class EmptyError(UnreadableError):
    """The file can be read, and says nothing."""


def decode(data: bytes) -> str:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\x00" in text:
        raise UnreadableError("it is not text: save it again as UTF-8")
    return unicodedata.normalize("NFC", "\n".join(text.splitlines()))
