"""What each data care command needs around it."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer
from filelock import FileLock, Timeout

from teranga.app.errors import CommandError
from teranga.app.parts import Parts
from teranga.app.processes.stack import borrowed_redis
from teranga.care.errors import CareError

# Those that Teranga generates. The ones in the settings are not its to keep.
SECRETS = ("api_token", "secret_key")


def report(line: str) -> None:
    typer.echo(line, err=True)


def confirm(question: str, *, yes: bool) -> None:
    try:
        if yes or typer.confirm(question, err=True):
            return
    except typer.Abort:
        report("")
    raise CommandError("nothing was changed: answer yes, or pass --yes")


def read_passphrase(*, twice: bool) -> str:
    """From the terminal, or else a line of standard input."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Passphrase", hide_input=True, confirmation_prompt=twice, err=True))


def require_install(parts: Parts) -> None:
    """Run from the wrong folder, a command would make an empty install and report success."""
    if not (parts.settings.postgres_url or parts.sqlite_path.exists()):
        raise CommandError(
            f"there is no database at {parts.sqlite_path}: run this in the shop's folder,"
            " or set TERANGA_DATA_DIR"
        )


@contextmanager
def explained_care() -> Iterator[None]:
    try:
        yield
    except CareError as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        if error.filename or not error.strerror:
            raise
        raise CommandError(error.strerror) from None  # a full disk names no file


@contextmanager
def caring(parts: Parts) -> Iterator[Path]:
    """One command at a time, with Redis at hand. Yields a scratch folder."""
    lock, scratch = FileLock(parts.data_dir / "care.lock"), parts.data_dir / "scratch"
    try:
        lock.acquire(timeout=1)
    except Timeout:
        report("Waiting for another backup, restore, export or erasure to end…")
        lock.acquire()
    try:
        shutil.rmtree(scratch, ignore_errors=True)  # a killed restore leaves transcripts there
        scratch.mkdir(mode=0o700)
        with explained_care(), borrowed_redis(parts):
            yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()
