"""Processes that share only Redis, PostgreSQL and the secrets. A host here is a data folder."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.chaos.run import Chaos
from tests.rig.browser import PASSWORD, Desk, path_of, write_as
from tests.rig.postgres import Postgres
from tests.rig.site import ROOT, TERANGA, new_customer
from tests.rig.waiting import until

PHOTO = (ROOT / "docs" / "images" / "console.png").read_bytes()


class Hosts(Chaos):
    """Only `web 0` has the shop's folder. One worker's clock is ahead, and another's behind."""

    def victims(self):
        return ["redis", "web 0", "web 1", "worker 3600"]

    def start(self, name):
        site, (kind, _, number) = self.site, name.partition(" ")
        site.environment |= {
            "TERANGA_DATA_DIR": str(site.folder / name),
            "TERANGA_SHOP_DIR": str(site.shop) if name == "web 0" else "",
        }
        if kind == "worker":
            self.worker_command = [sys.executable, "-m", "tests.chaos.skewed", number, "worker"]
        super().start(name)

    def _kill_at_random(self, senders):
        """Each change of workers falls inside the traffic, and each worker takes turns."""
        self.allowed = 60
        until(lambda: self._total() >= 20, 120)
        self.start("worker -3600")
        self.allowed = 160
        first, added = self.running["worker 3600"], self.running["worker -3600"]
        until(lambda: self._total() >= 130, 120)
        first.terminate()
        self.allowed = self.messages
        first.wait()
        until(lambda: all('"turn"' in worker.log.read_text() for worker in (first, added)))


@pytest.fixture
def postgres():
    with Postgres() as server:
        yield server


def test_hosts_keep_the_promises_and_share_media_logins_and_the_shop(postgres, own_site):
    site = own_site(hosted=True, TERANGA_SECRET_KEY="the same on every host")
    hosts = Hosts(site, messages=200, kills=0, seed=3, postgres=postgres)
    verdict = hosts.run()
    assert (verdict.faults, verdict.with_a_person) == (0, 0), str(verdict)
    times = "SELECT count(*) FROM messages WHERE abs(created_at - extract(epoch FROM now())) > 1800"
    assert site.sql(times) == [(0,)]

    customer = new_customer()
    write_as(site, customer, "Aïssatou", "Mon mortier est arrivé cassé !")
    site.ask(customer, type="image", image={"id": site.meta.host(PHOTO, "image/png")})
    assert (
        site.run(
            "agents", "add", "awa", "--role", "owner", "--password-stdin", input=PASSWORD
        ).returncode
        == 0
    )
    elsewhere = SimpleNamespace(url=f"http://127.0.0.1:{hosts.ports[1]}")
    with Desk(site, "awa") as first, Desk(elsewhere) as second:
        assert first.log_in().status_code == 303
        second.cookies, second.csrf = first.cookies, first.csrf
        assert second.get("/media/1").content == PHOTO
        for page in (path_of(site, customer), "/", "/?q=aissatou", "/?view=all&at=1&after=1"):
            assert "Aïssatou" in second.get(page).text, page
        exports = ["/overview/tickets.csv", "/overview/messages.csv"]
        for page in ["/overview", "/approvals", "/?view=closed", "/?view=mine", *exports]:
            assert second.get(page).status_code == 200, page
        assert second.submit("/overview/pause", paused="false").status_code == 303
    with Desk(elsewhere, "a\0wa") as stranger:
        assert 400 <= stranger.log_in().status_code < 500

    with (site.shop / "knowledge" / "questions.csv").open("a") as questions:
        questions.write("Vendez-vous des calebasses ?;Oui, les calebasses viennent de Katiola.\n")
    hosts.running["worker -3600"].terminate()
    hosts.running["worker -3600"].wait()
    site.start_worker(TERANGA_MODEL="local")
    for answer in ("Katiola", "Bondoukou"):
        path = site.shop / "knowledge" / "questions.csv"
        path.write_text(path.read_text().replace("Katiola", answer))
        until(
            lambda a=answer: a in site.ask(new_customer(), "Vendez-vous des calebasses ?")["text"]
        )
    assert '"level": "error"' not in site.logs()


def test_sqlite_from_a_second_host_is_refused(own_site):
    site = own_site()
    site.start_redis()
    site.start_web()
    other = {"TERANGA_DATA_DIR": str(site.folder / "other")}
    with ThreadPoolExecutor(2) as pool:
        for refused in pool.map(lambda name: site.run(name, **other), ["web", "worker"]):
            assert refused.returncode == 2
            [line] = refused.stderr.splitlines()
            assert "SQLite cannot be shared" in line


def test_a_second_host_that_started_before_redis_leaves_when_it_learns(own_site):
    site = own_site()
    late = site.spawn(TERANGA, "web")
    until(site.listening)
    site.freeze(late)
    site.start_redis()
    site.redis.set("teranga-sqlite", "0123 dakar")
    late.send_signal(signal.SIGCONT)
    assert late.wait(60) == 2
    assert "the host dakar" in late.log.read_text()


@pytest.mark.parametrize(
    ("url", "code"), [("postgres://a:hunter2@/b?host={}", 3), ("postgresql://a:hunter2%zz@/b", 2)]
)
def test_a_postgresql_out_of_reach_gets_one_line_and_no_password(own_site, url, code):
    site = own_site()
    result = site.run("web", DATABASE_URL=url.format(site.folder))
    [line] = result.stderr.splitlines()
    assert result.returncode == code
    assert "DATABASE_URL" in line
    assert "hunter2" not in line
