"""Measures a running load, window after window, and gives each figure's median and range."""

import math
import statistics
import time

# Under this many replies, a count depends on where the window's edges fall.
_FEW = 100


def percentile_ms(seconds, percent):
    ordered = sorted(seconds)
    return round(1000 * ordered[math.ceil(len(ordered) * percent / 100) - 1], 1)


def spread(values):
    found = {"median": statistics.median(values), "min": min(values), "max": max(values)}
    return {name: round(value, 2) for name, value in found.items()}


def warm_up(load, options):
    load.wait_for(load.in_flight)
    time.sleep(options.warm_up)


def window(load, seconds):
    site = load.site
    load.reply_times.clear()
    load.webhook_times.clear()
    cpu, calls, began = site.cpu_seconds(), site.stand_ins.model_calls, time.monotonic()
    replies, memory = load.replies, []
    for _ in range(2):
        time.sleep(seconds / 2)
        memory.append((site.megabytes("workers"), site.megabytes()))
    load.wait_for(replies + 2)
    times, webhooks = load.reply_times.copy(), load.webhook_times.copy()
    elapsed, calls = time.monotonic() - began, site.stand_ins.model_calls - calls
    # Little's law holds in a closed loop, and has no edges.
    rate = len(times) / elapsed if len(times) >= _FEW else load.in_flight / statistics.mean(times)
    messages = rate * elapsed
    return {
        "messages_a_second": rate,
        "reply_p50_ms": percentile_ms(times, 50),
        "reply_p99_ms": percentile_ms(times, 99),
        "webhook_p99_ms": percentile_ms(webhooks or [0], 99),
        "model_calls_a_message": calls / messages,
        **{
            f"cpu_ms_a_message_{kind}": 1000 * (spent - cpu[kind]) / messages
            for kind, spent in site.cpu_seconds().items()
        },
        "pss_mb_workers": max(workers for workers, _ in memory),
        "pss_mb_all": max(everything for _, everything in memory),
    }


def measure(load, options, seconds=None):
    warm_up(load, options)
    windows = [window(load, seconds or options.seconds) for _ in range(options.windows)]
    figures = {name: spread([each[name] for each in windows]) for name in windows[0]}
    return {"in_flight": load.in_flight, **figures}


def rate_of(figures):
    return figures["messages_a_second"]["median"]
