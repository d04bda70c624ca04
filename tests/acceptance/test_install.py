"""What users install: the wheel, with its run-time dependencies alone, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.rig.server import StandIn
from tests.rig.site import ROOT, free_port, new_customer
from tests.rig.waiting import until

PACKAGES = ("config", "graphs", "producers", "teranga", "worker")
IMPORT_ALL = f"""
import importlib, pkgutil
for name in {PACKAGES}:
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{{name}}."):
        try:
            importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            print(module.name.rpartition(".")[2], error.name)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)  # the wheel is built from the sdist
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel):
    """The `bin` folder of a new environment."""
    uv, environment = Path(sys.executable).with_name("uv"), wheel.parent / "environment"
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    install = [uv, "pip", "install", "--quiet", "--python", environment, "--compile-bytecode"]
    subprocess.run([*install, "-c", ROOT / "requirements.lock", wheel], check=True)
    return environment / "bin"


def test_the_wheel_holds_every_file_of_the_packages_and_no_other_package(wheel):
    packed = set(zipfile.ZipFile(wheel).namelist())
    files = (path for name in PACKAGES for path in (ROOT / name).rglob("*") if path.is_file())
    assert {os.path.relpath(path, ROOT) for path in files if path.suffix != ".pyc"} <= packed
    assert {f"{name}/py.typed" for name in PACKAGES} <= packed
    assert {name.split("/")[0] for name in packed if ".dist-info" not in name} == set(PACKAGES)


def test_every_module_imports_but_those_of_an_extra(installed, tmp_path):
    lacking = subprocess.check_output([installed / "python", "-c", IMPORT_ALL], cwd=tmp_path)
    assert sorted(lacking.decode().splitlines()) == [
        "listener av",
        "model_setup ctranslate2",
        "postgres psycopg",
        "postgres_saver langgraph.checkpoint.postgres",
    ]


def test_the_examples_graph_and_helpdesk(installed, own_site):
    desk, port = StandIn(), free_port()
    site = own_site(
        TERANGA_GRAPH="wholesale:build",
        TERANGA_WEBHOOK_URL=f"http://127.0.0.1:{port}/teranga",
        TERANGA_WEBHOOK_SECRET="whsec_" + "a" * 32,
        TERANGA_WEBHOOK_EVENTS="ticket,message",
        DATABASE_URL="",
    )
    shutil.copy(ROOT / "examples/graph.py", site.shop / "wholesale.py")
    bridge = (
        installed / "uvicorn",
        "helpdesk:app",
        "--port",
        str(port),
        "--app-dir",
        ROOT / "examples",
    )
    site.spawn(*bridge, HELPDESK_URL=desk.url, HELPDESK_KEY="k", TERANGA_URL=site.url)
    site.start_redis()
    for process in ("web", "worker"):
        site.spawn(installed / "teranga", process)
    until(site.healthy)

    assert "7 300" in site.ask(customer := new_customer(), "prix du mortier")["text"]
    said = {"customer": "crm-7", "text": "Bonjour", "metadata": {"tier": "wholesale"}}
    site.api.post("/v1/messages", json=said).raise_for_status()
    ticket = until(lambda: desk.seen("ticket.opened"))[0].json
    assert site.api.get(f"/v1/tickets/{ticket['id']}").json().keys() <= ticket.keys()
    assert (ticket["metadata"], site.replies("crm-7", "api")[0]["route"]) == (
        said["metadata"],
        "wholesale",
    )
    answer = {"ticket": ticket["id"], "id": "r1", "agent": "awa", "text": "Voici nos tarifs."}
    httpx.post(
        f"http://127.0.0.1:{port}/helpdesk", json=answer, headers={"x-key": "k"}
    ).raise_for_status()
    assert until(lambda: desk.seen("Voici nos tarifs."))[0].json["type"] == "message.created"
    assert until(lambda: desk.seen("message.status"))[0].json["customer"] == customer
    desk.close()


@pytest.mark.parametrize("hosted", [False, True], ids=["no key", "hosted"])
def test_a_new_shop_answers_and_hands_over(installed, own_site, customer, hosted):
    site = own_site(hosted=hosted, program=installed / "teranga", REDIS_URL="", DATABASE_URL="")
    del site.environment["TERANGA_SHOP_DIR"]
    site.run("init", "--example").check_returncode()
    site.spawn(site.program, "up")
    until(lambda: site.healthy() and site.workers_health() == 200, 120)

    assert "3 000" in site.ask(customer, "Vous livrez à Kaolack ?")["text"]
    assert bool(site.model.seen("Kaolack")) is hosted
    site.act(site.ticket_for(customer), "reply", text="Nous le remplaçons.").raise_for_status()
    until(lambda: site.meta.texts(customer)[-1] == "Nous le remplaçons.")

    note = site.meta.host("Vous livrez à Kaolack ?".encode(), "audio/ogg")
    heard = site.ask(new_customer(), type="audio", audio={"id": note})
    assert heard["outcome"] == ("answered" if hosted else "escalated")
    assert site.run("doctor").returncode == 0
