"""Takes a backup under load, restores it on SQLite and on PostgreSQL, and checks both."""

import argparse
import itertools
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil

from teranga.care.archive import MAILBOXES, reading, table_member
from tests.rig.postgres import Postgres
from tests.rig.site import TERANGA, Site, in_letters, new_customer
from tests.rig.waiting import until

# Each conversation must name a checkpoint that the backup holds too.
_THREADLESS = (
    "SELECT count(*) FROM conversations c WHERE checkpoint_id IS NOT NULL AND NOT EXISTS"
    " (SELECT 1 FROM checkpoints k WHERE k.checkpoint_id = c.checkpoint_id)"
)


def add_history(site, messages, photos):
    """Written straight into SQLite: only its bulk matters."""
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
    site.sql(
        f"{numbers} INSERT INTO conversations (id, channel, customer, version, settled_seq, created_at)"
        " SELECT i, 'api', 'past-' || i, 0, 0, 1 FROM n",
        messages // 20 + 1,
    )
    site.sql(
        f"{numbers} INSERT INTO messages (conversation_id, id, author, kind, text, details, created_at,"
        " attempts, parts_sent) SELECT i / 20 + 1, 'past-' || i, 'customer', 'text',"
        " hex(randomblob(40)), '{}', 1, 0, 0 FROM n",
        messages,
    )
    site.sql(
        f"{numbers} INSERT INTO media (message_seq, media_type, data)"
        " SELECT i, 'image/jpeg', randomblob(200000) FROM n",
        photos,
    )


def timed(site, *arguments):
    began, peak = time.monotonic(), 0
    process = site.spawn(TERANGA, *map(str, arguments))
    while process.poll() is None:
        peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.05)
    assert process.returncode == 0, process.log.read_text()
    return f"{time.monotonic() - began:.1f} s, {peak / 1e6:.0f} MB of memory"


def back_up_under_load(site, file, per_second):
    """Return the ids that were accepted before the backup began."""
    accepted, done = [], threading.Event()

    def write():
        for n, customer in enumerate(itertools.cycle([new_customer() for _ in range(200)])):
            accepted.append(site.write(customer, f"echo {in_letters(n)}"))
            if done.wait(1 / per_second):
                return

    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    until(lambda: len(accepted) >= 200)
    before = set(accepted)
    cost = timed(site, "backup", file)
    assert writer.is_alive(), "a webhook was refused"
    done.set()
    writer.join()
    print(f"backup: {cost}, {file.stat().st_size / 1e6:.0f} MB,", end=" ")
    print(f"{len(before)} messages accepted before it and {len(accepted) - len(before)} during it")
    return before


def check(site, file, accepted):
    with reading(file) as backup:
        manifest = backup.manifest
        replies = {row["id"] for row in backup.lines(table_member("messages")) if row["status"]}
        waiting = sum(line["mailbox"].startswith("whatsapp") for line in backup.lines(MAILBOXES))
    cost = timed(site, "restore", file, "--yes")
    counts = {name: site.sql(f"SELECT count(*) FROM {name}")[0][0] for name in manifest.rows}
    missing = sum(abs(counts[name] - n) for name, n in manifest.rows.items() if name != "events")
    threadless = site.sql(_THREADLESS)[0][0]
    site.start_worker()
    until(lambda: not site.redis.keys("teranga:mail:*"), 300)
    until(lambda: not site.sql("SELECT 1 FROM messages WHERE status IN ('queued', 'sending')"))
    recorded = Counter(
        id for (id,) in site.sql("SELECT id FROM messages WHERE author = 'customer'")
    )
    new = {id for (id,) in site.sql("SELECT id FROM messages WHERE status IS NOT NULL")} - replies
    faults = {
        "rows missing": missing,
        "threads missing": threadless,
        "lost": len(accepted - set(recorded)),
        "doubled": sum(n > 1 for n in recorded.values()),
        "sent again": len(site.meta.accepted) - len(new),
    }
    verdict = ", ".join(f"{name} {count}" for name, count in faults.items())
    print(f"{cost}, {sum(manifest.rows.values()):,} rows, {waiting} waiting: {verdict}")
    return any(faults.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", type=int, default=50_000, help="messages already stored")
    parser.add_argument("--photos", type=int, default=250, help="of 200 kB each")
    parser.add_argument("--per-second", type=float, default=30, help="new messages, at most")
    options = parser.parse_args()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        file, failed = folder / "backup.zip", False
        with Site(folder / "source", hosted=True) as site:
            site.start()
            add_history(site, options.history, options.photos)
            accepted = back_up_under_load(site, file, options.per_second)
        postgres = cleanup.enter_context(Postgres())
        for name, url in (("SQLite", ""), ("PostgreSQL", postgres.new_database())):
            with Site(folder / name, hosted=True, DATABASE_URL=url) as site:
                site.start_redis()
                print(f"restore on {name}:", end=" ")
                failed |= check(site, file, accepted)
    print(f"load average {os.getloadavg()[0]:.1f}")
    sys.exit(failed)


if __name__ == "__main__":
    main()
