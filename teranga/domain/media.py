"""A file that goes with a message."""

import hashlib
import io
import re
import weakref
from dataclasses import dataclass
from typing import IO

MAX_FILE_BYTES = 16 * 1024 * 1024  # WhatsApp's own limit for sound and video
# What is kept of one customer's files in any 24 hours.
MAX_BYTES_A_DAY = 100_000_000
# The types that a page may show. None can carry a script, as SVG, HTML and PDF can.
INLINE = frozenset({
    "image/jpeg", "image/png", "image/webp", "image/gif",
    "audio/ogg", "audio/mpeg", "audio/mp4", "audio/aac", "audio/wav", "audio/x-wav", "audio/webm",
    "video/mp4", "video/webm",
})  # fmt: skip


class File:
    """Its `data` is bytes, or an open binary file that it then owns and closes."""

    # While it is being sent, where a provider can fetch it under the public address.
    path = ""

    def __init__(self, media_type: str, data: bytes | IO[bytes]) -> None:
        # As the provider declares it, so not to be trusted.
        self.media_type = media_type
        self._stream = io.BytesIO(data) if isinstance(data, bytes) else data
        self.size = self._stream.seek(0, io.SEEK_END)
        weakref.finalize(self, self._stream.close)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, File):
            return NotImplemented
        return (self.media_type, self.data) == (other.media_type, other.data)

    def __hash__(self) -> int:
        return hash(self.size)

    @property
    def data(self) -> bytes:
        """The whole content, read into memory each time."""
        self._stream.seek(0)
        return self._stream.read()

    @property
    def kind(self) -> str:
        """That of the message which carries it."""
        family = self.bare_type.partition("/")[0]
        return family if family in {"image", "audio", "video"} else "document"

    @property
    def bare_type(self) -> str:
        """With no parameter, and safe in a header."""
        found = re.match(r"[a-z]+/[a-z0-9.+-]+", self.media_type.lower())
        return found[0] if found else "application/octet-stream"


def path_of(reply_id: str, file: File) -> str:
    """Only someone who has the file already could guess it."""
    return f"/files/{reply_id}/{hashlib.sha256(file.data).hexdigest()}"


@dataclass(frozen=True)
class Transcript:
    text: str
    # False when it may be wrong or in a language that the model lacks: a person must listen.
    sure: bool


class MediaError(Exception):
    """The argument is a short cause, safe to log and to show."""
