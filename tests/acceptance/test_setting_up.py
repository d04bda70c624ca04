"""`teranga init`, and what every command owes to a script."""

import os
import pty
import subprocess
import sys
import tomllib

from tests.rig.site import TERANGA


def profile(folder):
    return tomllib.loads((folder / "shop.toml").read_text())


def test_init_asks_at_a_terminal_and_asks_again_after_a_wrong_answer(tmp_path):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, 'Chez "Aïcha"\nIvory Coast\nci\n\n\n'.encode())
    asked = subprocess.run(
        [TERANGA, "init", tmp_path], stdin=terminal, capture_output=True, check=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert b"two-letter code" in asked.stdout
    assert (
        profile(tmp_path).items()
        >= {"name": 'Chez "Aïcha"', "country": "CI", "timezone": "Africa/Abidjan"}.items()
    )
    assert {path.name for path in tmp_path.rglob("*")} == {
        ".env",
        ".gitignore",
        "shop.toml",
        "knowledge",
    }
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0


def test_init_takes_flags_and_never_overwrites(own_site):
    site = own_site()
    assert site.run("init", "new", "--country", "XX").returncode == 2
    assert not (site.folder / "new").exists()

    site.run("init", "new", "--name", "Sahel", "--country", "ne", "--port", 8001).check_returncode()
    files = {path: path.read_bytes() for path in site.folder.glob("new/**/*") if path.is_file()}
    again = site.run("init", "new", "--name", "Other", "--port", 9000)
    assert (again.returncode, again.stdout.count("kept")) == (0, 4)
    assert {path: path.read_bytes() for path in files} == files
    assert profile(site.folder / "new")["timezone"] == "Africa/Niamey"
    assert "PORT=8001" in (site.folder / "new/.env").read_text()


def test_the_help_loads_no_heavy_library():
    code = "import sys, teranga.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "sqlalchemy", "redis", "httpx", "numpy", "langgraph"} & set(loaded)
