"""The stock design under the same load, on `rq worker` and on `SimpleWorker`."""

import math
import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path

from tests.bench.bench_site import BenchSite
from tests.bench.load import Load
from tests.bench.speed import throughput
from tests.bench.windows import measure, rate_of
from tests.rig.site import ROOT
from tests.rig.waiting import until

RQ = str(Path(sys.executable).with_name("rq"))
# More than a SimpleWorker takes, so that the first batch does not overshoot.
AT_MOST_MB = 130


def stock(options, results):
    """Compared with the last `throughput`, which is run first if there is none."""
    if "throughput" not in results:
        results["throughput"] = throughput(options, results)
    ours = results["throughput"]
    budget = ours["pss_mb_workers"]["max"]
    with _stock_site(options) as site:
        _add_workers(site, ours["workers"], "rq.Worker")
        forking = _measured(site, options)
    with _stock_site(options) as site:
        missing = max(1, int(budget // AT_MOST_MB))
        while missing > 0:
            _add_workers(site, missing, "rq.SimpleWorker")
            count = len(site.kinds["workers"])
            with Load(site, count, messages=count) as load:  # each imports the job's module
                load.wait_for(count, 120)
            used = site.megabytes("workers")
            missing = math.floor((budget - used) / (used / count))
        simple = _measured(site, options)
    with _stock_site(options, STOCK_ONE_CALL="1") as site:
        _add_workers(site, simple["processes"], "rq.SimpleWorker")
        one_call = _measured(site, options)
    return {
        "memory_to_match_mb": budget,
        "rq_worker": forking,
        "simple_worker": simple,
        "simple_worker_one_call": one_call,
        "teranga_over_one_call": round(rate_of(ours) / rate_of(one_call), 1),
        "teranga_over_rq_worker": round(rate_of(ours) / rate_of(forking), 1),
        "teranga_over_simple_worker": round(rate_of(ours) / rate_of(simple), 1),
    }


@contextmanager
def _stock_site(options, **settings):
    from langgraph.checkpoint.sqlite import SqliteSaver

    with BenchSite(options, PYTHONPATH=str(ROOT), **settings) as site:
        with closing(sqlite3.connect(site.folder / "stock.db")) as database:
            SqliteSaver(database).setup()  # workers that all do this at once can fail
        site.start_redis()
        server = ("uvicorn", "tests.bench.stock_web:app", "--no-access-log")
        site.add("web", sys.executable, "-m", *server, "--port", str(site.port))
        until(site.listening)
        yield site


def _add_workers(site, count, kind):
    command = (RQ, "worker", "--url", site.environment["REDIS_URL"], "--worker-class", kind)
    for _ in range(count):
        site.add("workers", *command, PYTHONUNBUFFERED="1")
    until(lambda: all("Listening on" in w.log.read_text() for w in site.kinds["workers"]))


def _measured(site, options):
    """One customer in flight for each process, so that no reply waits in the queue."""
    count = len(site.kinds["workers"])
    with Load(site, count) as load:
        return {"processes": count, **measure(load, options)}
