"""The benchmark: `make bench`, or `make bench ARGS="throughput --slots 64"`."""

import argparse
import json
import os
import signal
import sys
import time
import traceback
from pathlib import Path

from tests.bench import chart
from tests.bench.memory import memory, soak
from tests.bench.size import size
from tests.bench.speed import accept, light, postgres, scaling, throughput
from tests.bench.stock import stock
from tests.rig.site import ROOT

SCENARIOS = {
    f.__name__: f for f in (throughput, stock, postgres, scaling, light, accept, memory, size, soak)
}


def parse():
    parser = argparse.ArgumentParser("python -m tests.bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help=f"of {', '.join(SCENARIOS)}, chart; by default all but soak")
    add("--workers", type=int, default=2, help="worker processes")
    add("--slots", type=int, default=32, help="slots of each")
    add("--seconds", type=float, default=8, help="a window's length; other durations follow it")
    add("--windows", type=int, default=3)
    add("--warm-up", type=float, default=2, help="seconds, after the first round of replies")
    add("--connections", type=int, default=16, help="that send webhooks in `accept`")
    add("--stored", type=int, default=1_000_000, help="messages in the large database of `size`")
    add("--messages", type=int, default=50_000, help="of `soak`")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting of Teranga")
    add("--out", type=Path, default=ROOT / "docs", help="for bench.json and images/throughput.svg")
    options = parser.parse_args()
    if unknown := set(options.names) - {*SCENARIOS, "chart"}:
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    return options


def show(figures, indent="  "):
    for name, value in figures.items():
        if isinstance(value, dict) and "median" not in value:
            print(f"{indent}{name}")
            show(value, indent + "  ")
        else:
            shown = "{median} ({min} to {max})".format(**value) if type(value) is dict else value
            print(f"{indent}{name:<32}{shown}", flush=True)


def main():
    options, failed = parse(), []
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the sites are taken down
    names = options.names or [name for name in SCENARIOS if name != "soak"]
    (options.out / "images").mkdir(parents=True, exist_ok=True)
    path, cores = options.out / "bench.json", len(os.sched_getaffinity(0))
    results = json.loads(path.read_text()) if path.exists() else {}
    for name in filter(SCENARIOS.get, names):
        print(name, flush=True)
        began = time.monotonic()
        try:
            figures = SCENARIOS[name](options, results)
        except Exception:  # noqa: BLE001 - the other scenarios are still worth their time
            traceback.print_exc()
            failed.append(name)
            continue
        results[name] = figures | {"took_seconds": round(time.monotonic() - began)}
        if options.set:
            results[name]["settings"] = options.set
        show(results[name])
        for each in results.values():
            each.setdefault("cores", cores)
        path.write_text(json.dumps(results, indent=2) + "\n")
    if {"throughput", "stock"} <= results.keys():
        (options.out / "images/throughput.svg").write_text(chart.draw(results))
    return f"failed: {', '.join(failed)}" if failed else 0


sys.exit(main())
