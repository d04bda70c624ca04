from tests.chaos.run import Chaos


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
