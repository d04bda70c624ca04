"""A file that a customer sent."""

from dataclasses import dataclass, field

MAX_FILE_BYTES = 16 * 1024 * 1024  # WhatsApp's own limit for sound and video


@dataclass(frozen=True)
class File:
    # As the provider declares it, so not to be trusted.
    media_type: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Transcript:
    text: str
    # False when it may be wrong or in a language that the model lacks: a person must listen.
    sure: bool


class MediaError(Exception):
    """The argument is a short cause, safe to log and to show."""
