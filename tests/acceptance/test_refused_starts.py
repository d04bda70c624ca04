"""What would invent, mix up or lose a customer's message is refused at the start, with its cure."""

import pytest

from tests.rig.site import TERANGA
from tests.rig.waiting import until


@pytest.fixture
def stopped(own_site):
    site = own_site()
    site.start_redis()
    return site


def refusal(site, command="web", **settings):
    done = site.run(command, **settings)
    assert done.returncode == 2, done.stderr
    return done.stderr


def test_a_channel_needs_a_shop_and_a_shop_needs_a_readable_profile(stopped):
    assert "teranga init" in refusal(stopped, "up", TERANGA_SHOP_DIR="", DATABASE_URL="")
    for wrong in ("country = CI", 'country = "XX"'):
        (stopped.shop / "shop.toml").write_text(wrong)
        assert "shop.toml cannot be read" in refusal(stopped, "worker")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("TERANGA_APROVE", "TERANGA_APPROVE"),
        ("TERANGA_WHATSAPP_APP_SECRET", "TERANGA_WHATSAPP__APP_SECRET"),
        ("TERANGA_DATABASE_URL", "DATABASE_URL"),
        ("OPENAI_APIKEY", "OPENAI_API_KEY"),
    ],
)
def test_a_slip_in_a_settings_name_stops_the_start(own_site, typed, meant):
    site = own_site()
    site.environment.pop("DATABASE_URL", None)
    assert f"did you mean {meant}?" in refusal(site, "migrate", **{typed: "reply"})


def test_storage_that_forgets_is_only_for_a_trial(stopped):
    assert "does not keep this disk" in refusal(stopped, DYNO="web.1")
    stopped.redis.config_set("appendonly", "no", "maxmemory-policy", "allkeys-lru")
    assert "`appendonly yes`, `appendfsync always`, `maxmemory-policy noe" in refusal(stopped)
    stopped.spawn(TERANGA, "web", TERANGA_ALLOW_DATA_LOSS="1")
    until(stopped.healthy)


def test_a_redis_and_a_database_serve_only_each_other(own_site, postgres, customer):
    first = own_site(DATABASE_URL=postgres.new_database()).start()
    second = own_site(DATABASE_URL=postgres.new_database())
    second.start_redis()
    redis, database = ({name: first.environment[name]} for name in ("REDIS_URL", "DATABASE_URL"))
    assert "serves another database" in refusal(second, "worker", **redis)
    assert "--yes" in second.run("bind", **redis).stderr
    assert "run `teranga bind`" in refusal(second, **database)

    first.redis.flushall()  # a running shop mends an emptied Redis by itself
    until(lambda: first.redis.exists("teranga-binding"))
    assert second.run("bind", **database).returncode == 0
    assert first.worker.wait(30) == 2
    second.environment |= database
    assert second.start().ask(customer, "Bonjour")["outcome"] == "answered"


def test_on_postgresql_a_worker_waits_for_a_shop(own_site, postgres, customer):
    site = own_site(DATABASE_URL=postgres.new_database(), TERANGA_SHOP_DIR="")
    site.start_redis()
    site.start_web()
    worker = site.spawn(TERANGA, "worker")
    site.write(customer, "Bonjour")
    until(lambda: "waiting for the shop's files" in worker.log.read_text())
    site.spawn(TERANGA, "worker", TERANGA_SHOP_DIR=str(site.shop))
    site.wait_for(worker)
    assert site.settled(customer)["messages"][-1]["outcome"] == "answered"
