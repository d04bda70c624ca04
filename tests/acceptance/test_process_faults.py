"""Processes that are killed, frozen, stopped, or started all at once."""

import os
import resource
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest
from rq import Worker

from teranga.store.migrations import REVISIONS
from tests.rig.site import TERANGA, free_port, new_customer
from tests.rig.waiting import until


@pytest.fixture
def site(own_site):
    return own_site(hosted=True, TERANGA_MODEL_TIMEOUT="50").start()


def test_another_worker_answers_once_for_one_that_was_killed(site, customer):
    site.ask(customer, "echo un")
    with site.model.holding("echo deux") as gate:
        site.write(customer, "echo deux")
        gate.wait()
        killed, _ = site.worker, site.start_worker()
        killed.kill()
        site.settled(customer)
    assert site.meta.texts(customer) == ["echo un", "echo deux"]


def test_a_worker_frozen_past_its_lease_commits_nothing_and_damages_no_thread(site, customer):
    site.ask(customer, "echo un")
    frozen = site.worker
    with site.model.holding("echo deux") as gate:
        site.write(customer, "echo deux")
        gate.wait()
        site.freeze(frozen)
        site.start_worker()
        site.settled(customer)
        site.ask(customer, "echo trois")
    frozen.send_signal(signal.SIGCONT)
    frozen.terminate()  # it finishes its stale turn before it exits
    assert frozen.wait(60) == 0

    [(committed,)] = site.sql("SELECT checkpoint_id FROM conversations")
    assert (committed,) in site.sql("SELECT checkpoint_id FROM checkpoints")
    site.ask(customer, "echo quatre")
    said = ["echo un", "echo deux", "echo trois", "echo quatre"]
    assert site.meta.texts(customer) == said
    history = [
        m["content"] for m in site.model.requests[-1].json["messages"] if m["role"] == "user"
    ]
    assert history[1:] == said
    assert len(site.sql("SELECT * FROM checkpoints")) == 1


def test_on_sigterm_a_turn_finishes_or_is_handed_back(site):
    quick, stuck = new_customer(), new_customer()
    with site.model.holding("echo bloqué") as never:
        with site.model.holding("echo rapide") as soon:
            site.write(quick, "echo rapide")
            site.write(stuck, "echo bloqué")
            soon.wait()
            never.wait()
            # Aimed at a thread other than the main one, as the kernel is free to do.
            os.kill(
                psutil.Process(site.worker.pid).threads()[3].id
                if psutil.LINUX
                else site.worker.pid,
                signal.SIGTERM,
            )
            # Idle slots are still waiting for a job, and may take these as they stop.
            late = [new_customer() for _ in range(10)]
            for customer in late:
                site.write(customer, "echo tardif")
        assert site.worker.wait(60) == 0
        assert site.meta.texts(quick) == ["echo rapide"]
        assert not site.redis.keys("teranga:lease:*")
        assert len(Worker.all(connection=site.redis)) <= 1  # the stuck slot's entry expires
        site.start_worker()
        for customer in (stuck, *late):
            site.settled(customer)
            assert len(site.meta.texts(customer)) == 1


def test_processes_that_start_at_once_on_an_empty_folder_make_one_schema(own_site, customer):
    site = own_site(TERANGA_API_TOKEN="")
    workers = [site.spawn(TERANGA, "worker") for _ in range(2)]
    webs = [
        site.spawn(TERANGA, "web", PORT=str(port)) for port in (site.port, free_port(), free_port())
    ]
    site.start_redis()
    for worker in workers:
        site.wait_for(worker)
    until(site.healthy)
    site.api.headers["authorization"] = f"Bearer {(site.data / 'api_token').read_text()}"
    assert site.ask(customer, "Comment payer ?")["outcome"] == "answered"
    assert site.sql("SELECT * FROM alembic_version") == [(REVISIONS[-1],)]
    assert [process.poll() for process in (*workers, *webs)] == [None] * 5
    assert '"level": "error"' not in site.logs()


def test_an_agents_reply_leaves_though_redis_was_down_and_the_web_process_died(site, customer):
    ticket = site.ticket_for(customer)
    site.redis_server.kill()
    site.redis_server.wait()
    assert site.act(ticket, "reply", text="Je vous rappelle").status_code == 202
    site.web.kill()
    site.start_redis()
    until(lambda: site.meta.texts(customer)[1:] == ["Je vous rappelle"])


def test_work_resumes_after_the_database_was_locked(site, customer):
    with closing(sqlite3.connect(site.data / "teranga.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        site.write(customer, "echo patience")
        until(lambda: "storage is unavailable" in site.logs())
        assert site.conversation(customer)["pending"] == 1
    assert site.settled(customer)["ticket"] is None
    assert site.meta.texts(customer) == ["echo patience"]


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux's prlimit")
def test_work_resumes_after_the_disk_was_full(site, customer):
    """A file size limit of 0 fails every write, as a full disk does."""
    worker, unlimited = psutil.Process(site.worker.pid), resource.RLIM_INFINITY
    worker.rlimit(resource.RLIMIT_FSIZE, (0, unlimited))
    site.write(customer, "echo plein")
    until(lambda: len(site.model.seen("echo plein")) > 8)  # more tries than a crash is allowed
    worker.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert site.settled(customer)["ticket"] is None
    assert site.meta.texts(customer) == ["echo plein"]
