import argparse
import sys
import tempfile
import time
from contextlib import nullcontext

from tests.chaos.partitions import STORES, Partitions, network
from tests.chaos.run import Chaos
from tests.rig.postgres import Postgres
from tests.rig.site import Site

parser = argparse.ArgumentParser(prog="make chaos ARGS=")
parser.add_argument("--messages", type=int, default=10_000)
parser.add_argument("--kills", type=int, default=50)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--without", choices=["lease", "dedupe", "sweeper"])
parser.add_argument("--postgres", action="store_true", help="run on PostgreSQL, and kill it too")
parser.add_argument("--partitions", action="store_true", help="cut the network in place of kills")
options = vars(parser.parse_args())
cut, on_postgres = options.pop("partitions"), options.pop("postgres")

began = time.monotonic()
with (
    network() if cut else nullcontext(),
    Postgres(STORES["postgres"] * cut) if cut or on_postgres else nullcontext() as postgres,
    tempfile.TemporaryDirectory() as folder,
    Site(folder, hosted=True) as site,
):
    verdict = (Partitions if cut else Chaos)(site, **options, postgres=postgres).run()
print(f"{options}, {time.monotonic() - began:.0f} s")
print(verdict)
sys.exit(bool(verdict.faults))
