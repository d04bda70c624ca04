"""An installation of the example shop that talks to the cheap stand-ins."""

import math
import shutil
import tempfile
from collections import defaultdict
from contextlib import suppress

import psutil

from teranga.knowledge.local.encoder import set_up
from teranga.knowledge.local.encoder_files import EncoderFiles
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from tests.bench.stand_ins import MODEL_SECONDS, StandIns
from tests.rig.site import TERANGA, Site
from tests.rig.waiting import until

# The shop's index, handed from one site to the next to shorten their starts.
_INDEX = tempfile.TemporaryDirectory(prefix="bench-index-")


def enough_for(slots):
    """Customers in flight: a few more than the slots, so that a freed slot finds work."""
    return math.ceil(1.1 * slots)


def family(process):
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)]
    return []


class BenchSite(Site):
    def __init__(self, options, latency=MODEL_SECONDS, **settings):
        ours = {
            "TERANGA_SHOP_DIR": str(EXAMPLE_SHOP),
            "TERANGA_ENCODER": "auto",
            "TERANGA_SLOTS": str(options.slots),
        }
        given = dict(pair.split("=", 1) for pair in options.set)
        chosen = ours | given | settings
        if chosen["TERANGA_ENCODER"] == "auto":  # else a first run would begin on n-grams
            assert set_up(EncoderFiles.cached()), "the encoder could not be downloaded"
        self.stand_ins = StandIns(latency)
        folder = tempfile.mkdtemp(prefix="bench-")
        super().__init__(folder, **(self.stand_ins.settings | chosen))
        self.kinds = defaultdict(list)

    def __exit__(self, failure, *_):
        if failure:
            print(self.logs()[-3000:], flush=True)
        ours = [member for process in self.processes for member in family(process)]
        for member in ours:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        super().__exit__()
        self.stand_ins.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def add(self, kind, *command, **settings):
        self.kinds[kind].append(self.spawn(*command, **settings))
        return self.kinds[kind][-1]

    def start_redis(self):
        super().start_redis()
        self.kinds["redis"].append(self.redis_server)

    def start(self, workers=1):
        shutil.copytree(_INDEX.name, self.data / "cache", dirs_exist_ok=True)
        self.run("migrate").check_returncode()  # the release step, whose imports do not stay
        self.start_redis()
        self.add("web", TERANGA, "web")
        if workers:
            self.add_workers(workers)
        until(self.healthy)
        return self

    def add_workers(self, count):
        pool = self.wait_for(self.add("workers", TERANGA, "worker", "--processes", str(count)))
        until(lambda: pool.log.read_text().count("worker started") == count)
        shutil.copytree(self.data / "cache", _INDEX.name, dirs_exist_ok=True)

    def start_up(self):
        up = self.add("up", TERANGA, "up", REDIS_URL="")
        self.wait_for(up)
        until(self.healthy)
        return self

    def members(self, *kinds):
        chosen = (process for kind in kinds or self.kinds for process in self.kinds[kind])
        return [member for process in chosen for member in family(process)]

    def megabytes(self, *kinds):
        """PSS of the processes of these kinds, or of all, with their children."""
        total = 0
        for member in self.members(*kinds):
            with suppress(psutil.NoSuchProcess):
                total += member.memory_full_info().pss
        return total / 1e6

    def cpu_seconds(self):
        """By kind of process, children included. The load and the stand-ins are `bench`."""
        spent = {"bench": sum(psutil.Process().cpu_times()[:2])}
        for kind in self.kinds:
            spent[kind] = 0
            for member in self.members(kind):
                with suppress(psutil.NoSuchProcess):
                    spent[kind] += sum(member.cpu_times()[:4])
        return spent
