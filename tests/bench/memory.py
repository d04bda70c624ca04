"""The memory of a real `teranga up`: under load, and over a long run."""

import time

from tests.bench.bench_site import BenchSite, enough_for
from tests.bench.load import Load, one_turn
from tests.bench.windows import warm_up

SOAK_SAMPLES = 20


def memory(options, _):
    return {
        "hosted_model": _peak(options),
        "local_model": _peak(options, TERANGA_MODEL="local", OPENAI_API_KEY=""),
        "further_shop_hosted_mb": _further_shop(options),
        "further_shop_local_mb": _further_shop(options, TERANGA_MODEL="local", OPENAI_API_KEY=""),
    }


def _further_shop(options, **settings):
    """What a second idle shop adds, each having answered one message."""
    with BenchSite(options, **settings) as first, BenchSite(options, **settings) as second:
        one_turn(first.start_up())
        alone = first.megabytes()
        one_turn(second.start_up())
        return round(first.megabytes() + second.megabytes() - alone)


def _peak(options, **settings):
    with BenchSite(options, **settings) as site:
        site.start_up()
        with Load(site, enough_for(options.workers * options.slots)) as load:
            warm_up(load, options)
            samples = []
            for _ in range(8):
                time.sleep(options.seconds / 8)
                samples.append(site.megabytes())
        return {
            "processes": len(site.members()),
            "worker_processes": site.logs().count("worker started"),
            "replies": load.replies,
            "peak_pss_mb": round(max(samples)),
        }


def soak(options, _):
    """Growth counts from the first quarter on, once the caches have filled."""
    with BenchSite(options, latency=0) as site:
        site.start_up()
        samples, began = {}, time.monotonic()
        with Load(site, enough_for(options.workers * options.slots), options.messages) as load:
            for step in range(1, SOAK_SAMPLES + 1):
                replies = options.messages * step // SOAK_SAMPLES
                load.wait_for(replies, 60 + options.messages / SOAK_SAMPLES)
                samples[replies] = round(site.megabytes(), 1)
                print(f"  {replies} messages: {samples[replies]} MB", flush=True)
        elapsed, sizes = time.monotonic() - began, list(samples.values())
    return {
        "messages": options.messages,
        "messages_a_second": round(options.messages / elapsed, 1),
        "growth_mb": round(sizes[-1] - sizes[len(sizes) // 4], 1),
        "pss_mb_after": samples,
    }
