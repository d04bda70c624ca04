"""A PostgreSQL server of the test's own, on a socket in a scratch folder."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
from filelock import FileLock
from platformdirs import user_cache_path

from teranga.app.processes import conda_forge
from tests.rig.waiting import until


def find_programs():
    if found := shutil.which("initdb"):
        return Path(found).resolve().parent
    if installed := sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")):
        return installed[-1].parent
    # Root's home is closed to the user that the server runs as.
    cache = user_cache_path("teranga") if os.getuid() else Path("/var/cache/teranga")
    cache.mkdir(parents=True, exist_ok=True)
    prefix = cache / "postgresql"
    with FileLock(f"{prefix}.lock"):
        if not (prefix / "installed").exists():
            assert conda_forge.install("postgresql", prefix), "PostgreSQL could not be downloaded"
            (prefix / "installed").touch()
    return prefix / "bin"


class Postgres:
    def __init__(self, host=""):
        self.host = host

    def __enter__(self):
        self.programs, self.process = find_programs(), None
        self.folder = Path(tempfile.mkdtemp(prefix="teranga-pg-", dir="/tmp"))
        self.options = {"cwd": self.folder, "stdin": subprocess.DEVNULL}
        if os.getuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        flags = ["-D", "data", "-U", "teranga", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        initdb = [self.programs / "initdb", *flags]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self.options)
        with (self.folder / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet trust\n")
        return self.start()

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGQUIT)
        self.wait()
        shutil.rmtree(self.folder)

    def url(self, name):
        return f"postgresql://teranga@/{name}?host={self.folder}&port=5432"

    def new_database(self):
        name = f"shop_{uuid.uuid4().hex[:8]}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        until(self._answers, what="PostgreSQL started")
        return self

    def kill(self):
        """SIGKILL for the server and each of its children, so that the next start is a recovery."""
        self.process.send_signal(signal.SIGSTOP)  # it starts no other child meanwhile
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                child.kill()
        self.process.kill()

    def wait(self):
        self.process.wait()

    def _answers(self):
        # It gives up at once while a killed server's children still hold the shared memory.
        if self.process is None or self.process.poll() is not None:
            flags = ["-D", "data", "-k", self.folder, "-h", self.host, "-p", "5432", "-B", "32MB"]
            with (self.folder / "log").open("ab") as log:
                command = [self.programs / "postgres", *flags]
                self.process = subprocess.Popen(command, stdout=log, stderr=log, **self.options)
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
