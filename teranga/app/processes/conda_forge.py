"""Installs a program from conda-forge, in a process of its own: the solver keeps 50 MB."""

import asyncio
import subprocess
import sys
from pathlib import Path


def install(package: str, prefix: Path) -> bool:
    command = [sys.executable, "-P", "-m", __name__, package, str(prefix)]
    return subprocess.run(command, check=False).returncode == 0  # noqa: S603


async def _install(package: str, prefix: str) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    try:
        asyncio.run(_install(*sys.argv[1:]))
    except Exception as error:  # noqa: BLE001 - the caller says what to do about it
        sys.exit(f"conda-forge: {type(error).__name__}")
