"""Bytes to text."""

import unicodedata

from bs4.dammit import UnicodeDammit

from teranga.knowledge.causes import Cause


class UnreadableError(Exception):
    """A file cannot be used. `key` names the cause, in the locales."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key)
        self.cause = Cause(key, values)

    def __str__(self) -> str:
        return str(self.cause)


class EmptyError(UnreadableError):
    """The file can be read, and says nothing."""


def decode(data: bytes) -> str:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\x00" in text:
        raise UnreadableError("not_text")
    return unicodedata.normalize("NFC", "\n".join(text.splitlines()))
