"""Metrics, status, logs and the cap on spending, across two workers."""

import json
import re

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from teranga.domain.messages import log_name
from teranga.store.lease import STANDSTILL
from tests.rig.browser import Desk, new_agent
from tests.rig.site import ROOT, TERANGA, Site, new_customer
from tests.rig.waiting import until


def scraped(site):
    families = text_string_to_metric_families(site.api.get("/metrics").raise_for_status().text)
    return {
        " ".join(
            [sample.name, *(value for _, value in sorted(sample.labels.items()))]
        ): sample.value
        for family in families
        for sample in family.samples
    }


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The stand-in reads 100 tokens a call, so a call costs a dollar."""
    cap = {"INPUT_PRICE": "10000", "OUTPUT_PRICE": "0", "DAILY_MODEL_BUDGET": "4"}
    settings = {f"TERANGA_{name}": value for name, value in cap.items()}
    with Site(tmp_path_factory.mktemp("watched"), hosted=True, **settings) as site:
        site.start_redis()
        site.start_web()
        yield site


def test_a_day_of_the_service_as_its_operator_sees_it(shop):
    asker, complainer, unreachable, late = (new_customer() for _ in range(4))
    first = shop.write(asker, "echo confidentiel")
    shop.write(complainer, "Mon mortier est arrivé cassé !")
    assert httpx.get(f"{shop.url}/metrics").status_code == 401
    before = scraped(shop)
    assert (before["teranga_backlog_messages"], before["teranga_workers"]) == (2, 0)
    assert before["teranga_backlog_oldest_seconds"] > 0
    assert before["teranga_sends_total whatsapp failed"] == 0
    glance = shop.run("status").stdout
    assert "No worker is alive" in glance
    assert shop.environment["REDIS_URL"] in glance

    pool = shop.spawn(TERANGA, "worker", "--processes", "2")
    until(lambda: scraped(shop)["teranga_workers"] == 2, 120)
    for customer in (asker, complainer):
        shop.settled(customer)
    shop.meta.refuse("echo perdu", 400, {"error": {"code": 131026}})
    shop.ask(unreachable, "echo perdu")
    shop.sql("UPDATE tickets SET deadline = 0 WHERE reason = 'dispute'")
    expected = {
        "teranga_backlog_messages": 0,
        "teranga_turn_seconds_count": 3,
        "teranga_turns_total answered simple": 2,
        "teranga_turns_total escalated dispute": 1,
        "teranga_sends_total whatsapp sent": 2,
        "teranga_sends_total whatsapp failed": 1,
        "teranga_tickets_open": 2,
        "teranga_tickets_overdue": 1,
        "teranga_model_tokens_total input": 300,
        "teranga_model_over_budget": 0,
    }
    until(lambda: expected.items() <= scraped(shop).items())

    assert shop.ask(late, "echo dernier")["text"] == "echo dernier"
    calls = len(shop.model.requests)
    assert "Treichville" in shop.ask(new_customer(), "Où est le magasin ?")["text"]
    assert len(shop.model.requests) == calls
    status = json.loads(shop.run("status", "--json").stdout)
    assert (status["workers"], status["dollars_today"], status["over_budget"]) == (2, 4, True)

    logs = shop.logs()
    events = [json.loads(line)["event"] for line in logs.splitlines() if log_name(first) in line]
    assert events == ["accepted", "turn", "send"]
    assert not re.search(f"confidentiel|{asker}|api-token|sk-stand-in", logs)

    pool.terminate()
    until(lambda: scraped(shop)["teranga_workers"] == 0)


def test_the_rules_and_the_manual_name_the_metrics_that_exist(shop):
    text = shop.api.get("/metrics").text
    served = set(re.findall(r"# TYPE (\w+)", text))
    ruled = set(re.findall(r"teranga_\w+", (ROOT / "deploy/alerts.yml").read_text()))
    assert {name.removesuffix("_bucket") for name in ruled} <= served
    assert set(re.findall(r"teranga_\w+", (ROOT / "docs/watching.md").read_text())) == served


def test_status_hides_the_password_of_a_redis_that_is_down(shop):
    shown = shop.run("status", REDIS_URL=f"unix://:hunter2@{shop.folder}/none.sock")
    assert (shown.returncode, "hunter2" in shown.stdout + shown.stderr) == (3, False)
    assert "Tickets" in shown.stdout


def test_a_dead_or_late_worker_is_seen_everywhere(own_site, customer):
    site = own_site(DATABASE_URL="").start()
    desk = Desk(site, new_agent(site))
    desk.log_in()
    assert site.workers_health() == 200

    site.worker.kill()
    site.write(customer, "Bonjour")
    until(lambda: site.workers_health() == 503)
    assert site.healthy()
    assert "aucun worker" in desk.get("/").text
    assert "no worker is alive" in site.run("doctor").stdout

    site.redis.set(STANDSTILL, 1)
    site.start_worker()
    until(lambda: site.workers_health() == 200)
    mailbox = f"teranga:mail:whatsapp:{customer}"
    arrived_ms, _, letter = site.redis.lindex(mailbox, 0).partition(b"|")
    site.redis.lset(mailbox, 0, b"%d|%s" % (int(arrived_ms) - 120_000, letter))
    assert site.workers_health() == 503
    assert "en retard" in desk.get("/").text
    assert "do not keep up" in site.run("status").stdout
    site.redis.delete(STANDSTILL)
    until(lambda: site.workers_health() == 200)
