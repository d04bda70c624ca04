"""The Procfile, under honcho."""

import os
import sys
from pathlib import Path

import psutil

from tests.rig.site import ROOT
from tests.rig.waiting import until


def test_the_release_step_then_the_processes_answer_a_customer(own_site, customer):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    site = own_site(PATH=path, TERANGA_HOST="127.0.0.1")
    site.start_redis()
    honcho = sys.executable, "-m", "honcho", "start", "-f", ROOT / "Procfile"

    release = site.spawn(*honcho, "release")
    assert release.wait(60) == 0
    assert "The database is at version" in release.log.read_text()

    running = site.spawn(*honcho, "web", "worker")
    try:
        until(site.healthy)
        assert "4 200" in site.ask(customer, "Vous livrez à Korhogo ?")["text"]
    finally:
        children = psutil.Process(running.pid).children(recursive=True)
        running.terminate()
    assert psutil.wait_procs(children, 60)[1] == []
