from concurrent.futures import ThreadPoolExecutor

from teranga.store.host_guard import KEY, HostGuard
from tests.rig.waiting import until


def test_another_host_is_refused_until_the_first_stops_renewing(redis, tmp_path):
    (path := tmp_path / "teranga.db").touch()
    first, second = HostGuard(redis, path, "dakar"), HostGuard(redis, path, "thies")
    assert first.claim() is None
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(second.claim)
        until(lambda: asking.done() or (redis.pttl(KEY) < 5000 and first.claim()))
    assert asking.result() == "the host dakar"
    redis.pexpire(KEY, 300)
    assert second.claim() is None
