"""How fast Teranga is: flat out, with a second process, at rest, and under a flood."""

import time

from tests.bench.bench_site import BenchSite, enough_for
from tests.bench.load import MOST_MESSAGES, Load, one_turn
from tests.bench.stand_ins import MODEL_SECONDS
from tests.bench.windows import measure, percentile_ms, rate_of, spread, warm_up, window
from tests.rig.postgres import Postgres
from tests.rig.waiting import until

SCALING_SLOTS = 8


def throughput(options, _, **settings):
    with BenchSite(options, **settings) as site:
        site.start(options.workers)
        with Load(site, enough_for(options.workers * options.slots)) as load:
            figures = measure(load, options)
        [(tickets,)] = site.sql("SELECT count(*) FROM tickets")
    counts = {"replies": load.replies, "tickets": tickets}
    return {"workers": options.workers, "slots": options.slots, **counts, **figures}


def postgres(options, results):
    """The server shares the cores, but its CPU and memory are in none of the figures."""
    with Postgres() as server:
        return throughput(options, results, DATABASE_URL=server.new_database())


def scaling(options, _):
    rates = {}
    with BenchSite(options, TERANGA_SLOTS=str(SCALING_SLOTS)) as site:
        site.start(workers=0)
        for workers in (1, 2):
            site.add_workers(1)
            # Twice the slots: each process has work waiting, whichever is the quicker.
            with Load(site, 2 * workers * SCALING_SLOTS) as load:
                rates[workers] = measure(load, options, options.seconds * 0.6)
            until(lambda: not site.stand_ins.awaited)
    return {
        "one_process": rates[1]["messages_a_second"],
        "two_processes": rates[2]["messages_a_second"],
        "ratio": round(rate_of(rates[2]) / rate_of(rates[1]), 2),
    }


def light(options, _):
    """A turn that made no model call is left out: it would flatter the figure."""
    with BenchSite(options) as site:
        site.start()
        for _ in range(2):
            one_turn(site)
        added, turns = [], max(3, round(2 * options.seconds))
        for _ in range(turns):
            calls, seconds = site.stand_ins.model_calls, one_turn(site)
            if site.stand_ins.model_calls - calls:
                added.append(seconds - MODEL_SECONDS)
            time.sleep(0.1)
    return {
        "turns": len(added),
        "left_out": turns - len(added),
        "reply_p50_ms": percentile_ms([seconds + MODEL_SECONDS for seconds in added], 50),
        "added_p50_ms": percentile_ms(added, 50),
        "added_max_ms": percentile_ms(added, 100),
    }


def accept(options, _):
    """The ratio is to the drain rate with no flood, which is the higher one."""
    with BenchSite(options) as site:
        site.start(options.workers)
        with Load(site, enough_for(options.workers * options.slots)) as load:
            warm_up(load, options)
            drain = window(load, options.seconds)["messages_a_second"]
        rates = []
        with Load(site, MOST_MESSAGES, connections=options.connections) as flood:
            waiting, start = len(site.stand_ins.awaited), time.monotonic()
            for _ in range(options.windows):
                before, began = len(flood.webhook_times), time.monotonic()
                time.sleep(options.seconds / 3)
                rates.append((len(flood.webhook_times) - before) / (time.monotonic() - began))
            times, elapsed = flood.webhook_times.copy(), time.monotonic() - start
            drained = waiting + len(times) - len(site.stand_ins.awaited)
    return {
        "connections": options.connections,
        "webhooks_a_second": spread(rates),
        "webhook_p50_ms": percentile_ms(times, 50),
        "webhook_p99_ms": percentile_ms(times, 99),
        "drained_a_second": round(drain, 1),
        "drained_a_second_in_the_flood": round(max(0, drained) / elapsed, 1),
        "ratio": round(spread(rates)["median"] / drain, 2),
    }
