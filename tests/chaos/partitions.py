"""A chaos run whose workers are hosts on a network of their own, which loses their packets."""

import os
import subprocess
import time
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from teranga.app.processes.embedded_redis import server_command
from teranga.store.lease import LEASE_SECONDS
from tests.chaos.run import Chaos
from tests.rig.server import StandIn
from tests.rig.site import TERANGA
from tests.rig.waiting import until

# A range that is set aside for tests of networks.
NET, NAME = f"198.18.{os.getpid() % 256}", f"tg{os.getpid()}"
STAND_INS, STORES = f"{NET}.1", {"redis": f"{NET}.2", "postgres": f"{NET}.3"}
HOSTS = [f"{NAME}h0", f"{NAME}h1"]


def ip(words):
    subprocess.run(["ip", *words.split()], check=True, capture_output=True)


@contextmanager
def network():
    """A bridge with an address for each store, and a namespace for each worker. It needs root."""
    with ExitStack() as stack:
        ip(f"link add {NAME} up type bridge")
        stack.callback(ip, f"link del {NAME}")
        for address in (STAND_INS, *STORES.values()):
            ip(f"addr add {address}/24 dev {NAME}")
        for number, host in enumerate(HOSTS):
            ip(f"netns add {host}")
            stack.callback(ip, f"netns del {host}")
            ip(f"link add {host} up master {NAME} type veth peer name eth0 netns {host}")
            ip(f"-n {host} addr add {NET}.{10 + number}/24 dev eth0")
            ip(f"-n {host} link set eth0 up")
        stack.enter_context(patch.object(StandIn, "address", STAND_INS))
        yield


class Partitions(Chaos):
    """In place of each kill, one worker is cut off from one store for longer than a lease."""

    def start(self, name):
        site, (kind, _, number) = self.site, name.partition(" ")
        if kind == "redis":
            listen = ["--port", "6379", "--bind", STORES["redis"], "--protected-mode", "no"]
            site.spawn(*server_command(site.data), *listen)
            until(site.redis_answers)
        elif kind == "worker":
            over_tcp = {
                "REDIS_URL": f"redis://{STORES['redis']}",
                "DATABASE_URL": site.environment["DATABASE_URL"].replace(
                    str(self.postgres.folder), STORES["postgres"]
                ),
                "NO_PROXY": STAND_INS,
            }
            command = ["ip", "netns", "exec", HOSTS[int(number)], TERANGA, "worker"]
            self.running[name] = site.wait_for(site.spawn(*command, **over_tcp))
        else:
            super().start(name)

    def _kill_at_random(self, senders):
        stretch = self.messages / self.kills
        for number in range(self.kills):
            host, store = number // 2 % 2, list(STORES.values())[number % 2]
            self.allowed = (number + 1) * stretch
            until(lambda at=(number + 0.3) * stretch: self._total() >= at, 120)
            # Packets go to a card that does not exist: no refusal tells the worker.
            ip(f"-n {HOSTS[host]} neigh replace {store} lladdr 02:00:00:00:00:01 dev eth0")
            time.sleep(LEASE_SECONDS * (1.3 + number // 4 % 3))
            ip(f"-n {HOSTS[host]} neigh del {store} dev eth0")
            assert self.running[f"worker {host}"].poll() is None
