"""An installation under test: real Redis, web and worker processes on a scratch folder."""

import itertools
import os
import random
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

import httpx
import psycopg
from redis import RedisError

from teranga.app.processes.embedded_redis import embedded_url, server_command
from teranga.store.redis_client import connect
from tests.rig import meta
from tests.rig.forks import Fork
from tests.rig.openai import OpenAI
from tests.rig.waiting import until

ROOT = Path(__file__).parents[2]
SHOP = ROOT / "tests" / "shop"
TERANGA = str(Path(sys.executable).with_name("teranga"))
TOKEN = "api-token"

_numbers = itertools.count(2250100000000)


def new_customer():
    return str(next(_numbers))


def in_letters(number):
    """For a text that the stand-in model echoes: the verifier would refuse invented figures."""
    return str(number).translate(str.maketrans("0123456789", "ghijklmnop"))


def free_port():
    """Below the range that the system gives to outgoing connections, so that it stays free."""
    while True:
        port = random.SystemRandom().randrange(10_000, 30_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def clean_environment():
    ours = ("TERANGA_", "OPENAI_", "REDIS_URL", "DATABASE_URL", "PORT", "PYTHONPATH")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


class Site:
    # `pytest --postgres` sets this, and every site then has a database of its own there.
    postgres = None
    # Set under pytest. A benchmark measures memory, which forks would share.
    forks = False

    def __init__(self, folder, hosted=False, program=TERANGA, **settings):
        self.program = program
        self.folder = Path(folder)
        self.data = self.folder / "data"
        self.data.mkdir(parents=True, exist_ok=True)
        self.shop = shutil.copytree(SHOP, self.folder / "shop", dirs_exist_ok=True)
        self.meta, self.model = meta.Meta(), OpenAI()
        self.port = free_port()
        self.environment = {
            **clean_environment(),
            "PORT": str(self.port),
            "REDIS_URL": embedded_url(self.data),
            "TERANGA_DATA_DIR": str(self.data),
            "TERANGA_SHOP_DIR": str(self.shop),
            "TERANGA_API_TOKEN": TOKEN,
            "TERANGA_BURST_SECONDS": "0",
            "TERANGA_ENCODER": "off",
            "TERANGA_SLOTS": "4",
            **({"DATABASE_URL": self.postgres.new_database()} if self.postgres else {}),
            **self.meta.settings,
            **(self.model.settings if hosted else {}),
            **settings,
        }
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = httpx.Client(
            base_url=self.url, headers={"authorization": f"Bearer {TOKEN}"}, timeout=60
        )
        self.redis = connect(self.environment["REDIS_URL"] or embedded_url(self.data))
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
        for part in (self.meta, self.model, self.api, self.redis):
            part.close()

    # Processes

    def spawn(self, *command, **settings):
        log = self.folder / f"{len(self.processes)}.log"
        process = self._start(command, settings, os.devnull, log, log)
        process.log = log
        self.processes.append(process)
        return process

    def _start(self, command, settings, *streams):
        environment, (given, *printed) = self.environment | settings, streams
        for path in printed:
            path.write_bytes(b"")
        # `up` is left whole, since what it starts is part of what is tested.
        if self.forks and command[0] == TERANGA and command[1] != "up":
            return Fork(command[1:], environment, self.folder, streams)
        with (
            Path(given).open() as stdin,
            printed[0].open("ab") as out,
            printed[1].open("ab") as err,
        ):
            files = {"stdin": stdin, "stdout": out, "stderr": err}
            return subprocess.Popen(command, env=environment, cwd=self.folder, **files)

    def start(self):
        self.start_redis()
        self.web, self.worker = self.spawn(TERANGA, "web"), self.spawn(TERANGA, "worker")
        until(self.healthy)
        self.wait_for(self.worker)
        return self

    def start_redis(self):
        self.redis_server = self.spawn(*server_command(self.data))
        until(self.redis_answers)

    def start_web(self):
        self.web = self.spawn(TERANGA, "web")
        until(self.healthy)

    def start_worker(self, **settings):
        self.worker = self.wait_for(self.spawn(TERANGA, "worker", **settings))
        return self.worker

    def wait_for(self, worker):
        until(lambda: "worker started" in worker.log.read_text() or worker.poll() is not None, 120)
        assert worker.poll() is None, worker.log.read_text()
        return worker

    def run(self, *arguments, input=None, **settings):
        command = [self.program, *map(str, arguments)]
        with tempfile.TemporaryDirectory() as scratch:
            given, *printed = (Path(scratch, name) for name in ("in", "out", "err"))
            given.write_text(input or "")
            process = self._start(command, settings, given, *printed)
            try:
                code = process.wait(180)
            finally:
                process.kill()
            return subprocess.CompletedProcess(command, code, *map(Path.read_text, printed))

    def redis_answers(self):
        with suppress(RedisError):
            return self.redis.ping()

    def healthy(self):
        with suppress(httpx.TransportError):
            return self.api.get("/healthz").status_code == 200

    def workers_health(self):
        return self.api.get("/healthz/workers").status_code

    def listening(self, port=None):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port or self.port)):
            return True

    def freeze(self, process):
        """SIGSTOP, but not inside a SQLite write, which would stall every other process."""
        with closing(sqlite3.connect(self.data / "teranga.db", timeout=30)) as database:
            database.execute("BEGIN IMMEDIATE")
            process.send_signal(signal.SIGSTOP)
            threads = Path(f"/proc/{process.pid}/task")
            until(lambda: all(") T " in stat.read_text() for stat in threads.glob("*/stat")))

    def logs(self):
        return "".join(process.log.read_text() for process in self.processes)

    def sql(self, statement, *values):
        if (url := self.environment.get("DATABASE_URL", "")).startswith("postgres"):
            with psycopg.connect(url) as database:
                cursor = database.execute(statement.replace("?", "%s"), values or None)
                return cursor.fetchall() if cursor.description else []
        with closing(sqlite3.connect(self.data / "teranga.db", timeout=30)) as database, database:
            return database.execute(statement, values).fetchall()

    # Customers

    def webhook(self, body):
        return self.api.post("/webhooks/whatsapp", content=body, headers=meta.signed(body))

    def write(self, customer, text=None, **fields):
        message = meta.message(customer, text, **fields)
        self.webhook(meta.envelope({"messages": [message]})).raise_for_status()
        return message["id"]

    def report(self, provider_id, status, **fields):
        body = meta.envelope({"statuses": [{"id": provider_id, "status": status, **fields}]})
        self.webhook(body).raise_for_status()

    def ask(self, customer, text=None, **fields):
        """Write, and return the transcript's last message once nothing is left to do."""
        self.write(customer, text, **fields)
        return self.settled(customer)["messages"][-1]

    def conversation(self, customer, channel="whatsapp"):
        path = f"/v1/conversations/{channel}/{quote(customer, safe='')}?limit=10000"
        return self.api.get(path).raise_for_status().json()

    def handled(self, customer, channel="whatsapp"):
        return until(lambda: not (c := self.conversation(customer, channel))["pending"] and c)

    def settled(self, customer, channel="whatsapp"):
        def done():
            conversation = self.handled(customer, channel)
            states = {message["status"] for message in conversation["messages"]}
            return not states & {"queued", "sending"} and conversation

        return until(done)

    def replies(self, customer, channel="whatsapp"):
        messages = self.conversation(customer, channel)["messages"]
        return [message for message in messages if message["author"] != "customer"]

    def statuses(self, customer):
        return [reply["status"] for reply in self.replies(customer)]

    # Agents

    def ticket_for(self, customer):
        self.write(customer, "Mon mortier est arrivé cassé !")
        return self.settled(customer)["ticket"]["id"]

    def act(self, ticket, action, agent="awa", **fields):
        return self.api.post(f"/v1/tickets/{ticket}/{action}", json={"agent": agent, **fields})
