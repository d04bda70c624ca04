"""Stores this release's install: `python -m tests.releases.make`. Earlier releases' are left alone."""

import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from teranga.app.processes.embedded_redis import server_command
from tests import releases as stored
from tests.rig import meta
from tests.rig.browser import Desk
from tests.rig.buying import buy
from tests.rig.site import TERANGA, Site
from tests.rig.waiting import until

NEVER = 4_102_444_800  # the year 2100


def fill(site):
    site.ask(stored.CHATTING, "echo bonjour", id=stored.FIRST_ID)
    site.ask(stored.CHATTING, "echo encore")

    site.ticket_for(stored.DISPUTING)
    photo = {"id": site.meta.host(stored.PHOTO, "image/jpeg"), "mime_type": "image/jpeg"}
    site.ask(stored.DISPUTING, type="image", image=photo)

    buy(site, stored.BUYER)

    contact = {"wa_id": stored.REFUNDED, "profile": {"name": stored.NAME}}
    said = meta.message(stored.REFUNDED, f"echo {stored.SECRET_WORDS}")
    site.webhook(meta.envelope({"contacts": [contact], "messages": [said]})).raise_for_status()
    site.settled(stored.REFUNDED)
    proposal = {"agent": "ibou", "channel": "whatsapp", "customer": stored.REFUNDED}
    args = {"order": "CA-1", "amount": 900, "why": stored.SECRET_WORDS}
    site.api.post(
        "/v1/approvals", json=proposal | {"action": "refund", "args": args}
    ).raise_for_status()
    until(lambda: site.sql("SELECT 1 FROM approvals WHERE due_at = deadline"))
    until(lambda: not site.sql("SELECT 1 FROM events"))

    phone = ("--whatsapp", stored.AGENTS_PHONE)
    site.run("agents", "add", stored.AGENT, *phone, input=stored.PASSWORD).check_returncode()
    site.write(stored.AGENTS_PHONE, "aide")
    until(lambda: site.sql("SELECT 1 FROM staff_messages WHERE sent_at IS NOT NULL"))
    with Desk(site, stored.AGENT) as desk:
        desk.log_in(stored.PASSWORD)
        desk.submit("/bot/lessons", question=stored.LESSON[0], answer=stored.LESSON[1])
    site.worker.terminate()
    site.worker.wait()
    # On a channel with no reply window, which would have closed by the time that this is opened.
    waiting = {"customer": stored.WAITING, "text": "echo en attente", "id": "waiting"}
    site.api.post("/v1/messages", json=waiting).raise_for_status()
    site.sql("UPDATE approvals SET deadline = ?, due_at = ?", NEVER, NEVER)


def main():
    target = Path(__file__).parent / version("teranga")
    with tempfile.TemporaryDirectory() as folder, Site(folder, hosted=True) as site:
        # As commands, which any Redis reads: a snapshot is refused by an older one.
        redis = site.spawn(*server_command(site.data), "--aof-use-rdb-preamble", "no")
        until(site.redis_answers)
        site.worker = site.spawn(TERANGA, "worker")
        site.start_web()
        site.wait_for(site.worker)
        fill(site)
        site.run("backup", "backup.zip").check_returncode()
        site.web.terminate()
        site.web.wait()
        # What is left of the processes would hold up the next ones, and names this machine.
        site.redis.delete("teranga-sqlite", "teranga:workers", *site.redis.keys("rq:worker*"))
        site.redis.bgrewriteaof()
        until(lambda: not site.redis.info("persistence")["aof_rewrite_in_progress"])
        redis.terminate()
        redis.wait()
        site.sql("VACUUM")

        shutil.rmtree(target, ignore_errors=True)
        passing = shutil.ignore_patterns("*.lock", "*.serving", "*.log", "*.sock", "cache")
        shutil.copytree(site.data, target / "data", ignore=passing)
        shutil.copytree(site.shop, target / "shop")
        shutil.copy(site.folder / "backup.zip", target)
    print(target)


if __name__ == "__main__":
    main()
