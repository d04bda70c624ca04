"""Encrypts a backup with a passphrase, in the age format, which the `age` program also opens."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyrage

from teranga.care.errors import CareError
from teranga.domain.limits import FieldError
from teranga.knowledge.watched import write_whole

MIN_PASSPHRASE_LENGTH = 10
# The library holds the file in memory, several times over.
MAX_BYTES = 200_000_000
_HEADER = b"age-encryption.org/"


def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < MIN_PASSPHRASE_LENGTH:
        raise FieldError(
            "passphrase", f"a passphrase needs at least {MIN_PASSPHRASE_LENGTH} characters"
        )


def seal(plain: Path, target: Path, passphrase: str) -> None:
    if plain.stat().st_size > MAX_BYTES:
        raise CareError("this backup is over 200 MB: take it plain, and encrypt it with `age -p`")
    write_whole(target, pyrage.passphrase.encrypt(plain.read_bytes(), passphrase))


def is_sealed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER


@contextmanager
def opened(path: Path, passphrase: str) -> Iterator[Path]:
    """Yield a plain copy, which only this user can read."""
    try:
        plain = pyrage.passphrase.decrypt(path.read_bytes(), passphrase)
    except pyrage.DecryptError:
        raise CareError(
            "the passphrase is wrong, or the backup is damaged: nothing was changed"
        ) from None
    with tempfile.NamedTemporaryFile(prefix="teranga-") as copy:
        copy.write(plain)
        copy.flush()
        yield Path(copy.name)
