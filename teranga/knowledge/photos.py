"""The products' photos in `photos/`, and the words with which a customer asks to see one."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from teranga.domain.catalogue import Variant
from teranga.domain.text import tokens
from teranga.knowledge.patterns import patterns

FOLDER = "photos/"
# What every channel shows as a picture.
_SUFFIXES = (".jpg", ".jpeg", ".png")
MAX_PHOTO_BYTES = 5_000_000

_CUES = patterns("seeing", r"(?i)\b(?:{})\b")


def asks_to_see(text: str) -> bool:
    return bool(_CUES["asks"].search(text := text[:500])) and not _CUES["hers"].search(text)


def without_the_asking(text: str) -> str:
    return _CUES["asks"].sub(" ", text[:500])


def photos_among(files: Mapping[str, Path]) -> dict[str, Path]:
    return {
        key_of(path.stem): path
        for name, path in sorted(files.items())
        if name.startswith(FOLDER) and path.suffix.lower() in _SUFFIXES
    }


def photo_of(variant: Variant, photos: Mapping[str, Path]) -> Path | None:
    """The file named after the variant, its photo's cell, its reference or its product."""
    names = (variant.name, PurePosixPath(variant.photo).stem, variant.reference, variant.product)
    return next((photos[key] for key in map(key_of, names) if key and key in photos), None)


def key_of(name: str) -> str:
    return "-".join(tokens(name))
