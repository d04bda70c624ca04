"""Starting, stopping and installing."""

from contextlib import suppress

import psutil
import pytest

from teranga.cli.talk import cut_off
from tests.rig.site import ROOT, TERANGA
from tests.rig.waiting import until


def test_the_demo_plays_its_conversations_and_leaves_nothing(own_site):
    site = own_site()
    played = site.run("demo", TERANGA_DATA_DIR="", REDIS_URL="", TERANGA_ENCODER="")
    assert played.returncode == 0, played.stderr
    *_, awa, moussa, mariama, fatou, ibou = played.stdout.split("\n\n")
    assert (awa.count("3 000"), moussa.count("3 000")) == (2, 0)
    assert "commande C-1, 20 250 F" in mariama
    assert "route dispute" in fatou
    assert "an agent's reply, sent" in fatou
    assert "route off_topic" in ibou
    assert not list(site.data.iterdir())
    assert "{" not in played.stderr


def test_a_scratch_copy_is_cut_off_from_the_shops_channels():
    real = ("TERANGA_TELEGRAM__BOT_TOKEN", "TERANGA_WEBHOOK_URL", "TERANGA_CHANNELS")
    assert cut_off(dict.fromkeys((*real, "TERANGA_SHOP_DIR"), "set")) == dict.fromkeys(real, "")


def test_up_runs_a_new_shop_beside_a_config_of_its_own_and_restarts_its_children(
    own_site, customer
):
    unset = dict.fromkeys(("REDIS_URL", "TERANGA_API_TOKEN"), "")
    site = own_site(**unset)
    del site.environment["TERANGA_SHOP_DIR"]
    (site.folder / "config").mkdir()
    (site.folder / "config/__init__.py").write_text("raise SystemExit('the wrong config')")
    assert site.run("init").returncode == 0
    (site.folder / "knowledge/livraison.csv").write_text("Ville,Frais\nPodor,6 100\nMatam,7 000\n")
    site.run("init")

    up = site.spawn(TERANGA, "up")
    until(lambda: "api_token" in up.log.read_text())
    assert site.url in up.log.read_text()
    site.api.headers["authorization"] = f"Bearer {(site.data / 'api_token').read_text()}"
    assert "6 100" in site.ask(customer, "Vous livrez à Podor ?")["text"]
    assert "7 000" in site.run("chat", input="Vous livrez à Matam ?\n").stdout

    first_children = psutil.Process(up.pid).children()
    for child in first_children:
        child.kill()
    psutil.wait_procs(first_children)
    until(site.healthy)
    assert "6 100" in site.ask(customer, "Et c'est à quel prix ?")["text"]

    children = psutil.Process(up.pid).children()
    # One that a child kept would refuse the next start, after `up` itself was killed.
    held = [file.path for child in children for file in child.open_files()]
    assert not any(path.endswith(("up.lock", "redis.lock")) for path in held)
    up.terminate()
    assert (up.wait(60), len(children)) == (0, 3)
    assert not any(child.is_running() for child in children)


def test_a_pool_replaces_a_dead_process_and_takes_them_all_down_with_it(own_site, customer):
    site = own_site(hosted=True)
    site.start_redis()
    pool = site.spawn(TERANGA, "worker", "--processes", "2")
    site.start_web()
    until(lambda: pool.log.read_text().count("worker started") == 2, 120)
    for child in psutil.Process(pool.pid).children():
        child.kill()
    assert site.ask(customer, "echo encore")["text"] == "echo encore"

    children = until(lambda: len(found := psutil.Process(pool.pid).children()) == 2 and found)
    pool.kill()
    until(lambda: not any(is_alive(child) for child in children))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("PORT", "eighty", "PORT"),
        ("REDIS_URL", "localhost:6379", "REDIS_URL"),
        ("DATABASE_URL", "mysql://user:hunter2@db/shop", "DATABASE_URL"),
        ("TERANGA_SHOP_DIR", "nowhere", "TERANGA_SHOP_DIR"),
        ("TERANGA_BURST_SECONDS", "-1", "TERANGA_BURST_SECONDS"),
        ("TERANGA_WHATSAPP__APP_SECRET", "", "TERANGA_WHATSAPP__APP_SECRET"),
        ("TERANGA_MODEL", "openai:gpt-4o", "OPENAI_API_KEY"),
        ("TERANGA_MODEL", "nobody:model", "TERANGA_MODEL"),
    ],
)
def test_a_wrong_setting_stops_the_start_with_one_line_that_names_it(own_site, name, value, named):
    stopped = own_site().run("worker", **{name: value})
    [line] = [line for line in stopped.stderr.splitlines() if not line.startswith("{")]
    assert stopped.returncode == 2
    assert named in line
    assert "hunter2" not in line


def test_the_readme_shows_todays_graph(own_site):
    assert own_site().run("graph").stdout in (ROOT / "README.md").read_text()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import nowhere", "nowhere"),
        ("1 / 0", "ZeroDivision"),
        ("import os; os.abort()", "SIGABRT"),
    ],
)
def test_up_stops_with_the_cause_when_its_worker_cannot_start(own_site, source, cause):
    site = own_site(REDIS_URL="", TERANGA_TOOLS="my_tools:points")
    (site.shop / "my_tools.py").write_text(source)
    stopped = site.run("up")
    assert stopped.returncode
    assert "worker cannot start" in stopped.stderr
    assert cause in stopped.stderr
    assert not site.listening()
