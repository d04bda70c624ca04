"""What a sound file says of itself, read without decoding it."""

MAX_SECONDS = 120

_OPUS_RATE = 48_000
_EXTENSIONS = {
    "ogg": "ogg",
    "opus": "ogg",
    "mpeg": "mp3",
    "mp3": "mp3",
    "mp4": "m4a",
    "m4a": "m4a",
    "wav": "wav",
    "webm": "webm",
    "flac": "flac",
}


def extension(media_type: str) -> str | None:
    """None for a format that the hosted API refuses, such as AMR."""
    subtype = media_type.partition(";")[0].partition("/")[2]
    return _EXTENSIONS.get(subtype.strip().lower().removeprefix("x-"))


def declared_seconds(data: bytes) -> float:
    """For OGG/Opus, the format of voice notes, whose pages count the samples so far; else 0."""
    samples, page = 0, 0
    if b"OpusHead" not in data[:64]:
        return 0
    while data.startswith(b"OggS", page) and page + 27 <= len(data):
        samples = max(samples, int.from_bytes(data[page + 6 : page + 14], "little", signed=True))
        body = page + 27 + data[page + 26]
        page = body + sum(data[page + 27 : body])
    return samples / _OPUS_RATE
