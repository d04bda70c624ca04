import argparse
import sys
import tempfile
import time
from contextlib import nullcontext

from tests.chaos.run import Chaos
from tests.rig.postgres import Postgres
from tests.rig.site import Site

parser = argparse.ArgumentParser(prog="make chaos ARGS=")
parser.add_argument("--messages", type=int, default=10_000)
parser.add_argument("--kills", type=int, default=50)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--without", choices=["lease", "dedupe", "sweeper"])
parser.add_argument("--postgres", action="store_true", help="run on PostgreSQL, and kill it too")
options = parser.parse_args()

began = time.monotonic()
with (
    Postgres() if options.postgres else nullcontext() as postgres,
    tempfile.TemporaryDirectory() as folder,
    Site(folder, hosted=True) as site,
):
    verdict = Chaos(site, **vars(options) | {"postgres": postgres}).run()
print(
    f"{options.messages} messages, {options.kills} kills, seed {options.seed}, {time.monotonic() - began:.0f} s"
)
print(verdict)
sys.exit(bool(verdict.faults))
