import subprocess
from contextlib import ExitStack

import pytest

from tests.chaos.partitions import STORES, Partitions, network
from tests.chaos.run import Chaos
from tests.rig.postgres import Postgres
from tests.rig.site import Site


def test_a_short_chaos_run_finds_no_fault(own_site):
    chaos = Chaos(own_site(hosted=True), messages=400, kills=5, seed=7)
    verdict = chaos.run()
    assert sum(chaos.accepted.values()) == 400
    assert verdict.orders >= verdict.paid > 0
    assert verdict.faults == 0, str(verdict)


def test_the_chaos_run_notices_a_missing_safeguard(own_site):
    assert (
        Chaos(own_site(hosted=True), messages=60, kills=0, seed=7, without="dedupe").run().doubled
    )


def test_a_worker_cut_off_from_redis_then_from_postgresql_costs_nothing(tmp_path):
    with ExitStack() as stack:
        try:
            stack.enter_context(network())
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("network namespaces need root and iproute2")
        postgres = stack.enter_context(Postgres(STORES["postgres"]))
        site = stack.enter_context(Site(tmp_path, hosted=True))
        verdict = Partitions(site, messages=160, kills=2, seed=7, postgres=postgres).run()
    assert verdict.faults == 0, str(verdict)
