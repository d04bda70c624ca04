"""What the settings pages ask of the whole install."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from teranga.app.parts import Parts
from teranga.care.errors import CareError
from teranga.care.sealing import check_passphrase
from teranga.review.refusals import ConflictError

_CONNECTIONS = (
    "whatsapp",
    "messenger",
    "instagram",
    "telegram",
    "twilio",
    "africastalking",
    "wave",
    "paydunya",
)
_DOCTOR_SECONDS = 40


@dataclass(frozen=True)
class Install:
    parts: Parts

    def connections(self) -> dict[str, bool]:
        on = [*self.parts.adapters, *self.parts.checkouts.providers]
        return {name: name in on for name in (*_CONNECTIONS, *on)}

    def advice(self) -> list[dict[str, str]]:
        try:
            done = _run("doctor", "--json", timeout=_DOCTOR_SECONDS)
            return list(json.loads(done.stdout)["findings"])
        except (subprocess.TimeoutExpired, ValueError):
            raise ConflictError("the check did not end") from None

    def back_up(self, path: Path, passphrase: str) -> None:
        if passphrase:
            check_passphrase(passphrase)
        done = _run("backup", str(path), *(["--encrypt"] if passphrase else []), typed=passphrase)
        if done.returncode:
            raise CareError(done.stderr.strip().rpartition("\n")[2])


def _run(
    *arguments: str, typed: str = "", timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    """In a process of its own, as these commands load what the web process must not."""
    command = [sys.executable, "-P", "-m", "teranga.cli", *arguments]
    return subprocess.run(  # noqa: S603
        command, input=typed, capture_output=True, encoding="utf-8", timeout=timeout, check=False
    )
