"""A file that a customer sent."""

import re
from dataclasses import dataclass, field

MAX_FILE_BYTES = 16 * 1024 * 1024  # WhatsApp's own limit for sound and video


@dataclass(frozen=True)
class File:
    # As the provider declares it, so not to be trusted.
    media_type: str
    data: bytes = field(repr=False)

    @property
    def bare_type(self) -> str:
        """With no parameter, and safe in a header."""
        found = re.match(r"[a-z]+/[a-z0-9.+-]+", self.media_type.lower())
        return found[0] if found else "application/octet-stream"


@dataclass(frozen=True)
class Transcript:
    text: str
    # False when it may be wrong or in a language that the model lacks: a person must listen.
    sure: bool


class MediaError(Exception):
    """The argument is a short cause, safe to log and to show."""
