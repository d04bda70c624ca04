"""Runs a worker with one safeguard taken out, to show that the check can fail."""

import os
import sys
import threading
import time
from dataclasses import replace

from teranga.cli.main import main
from teranga.store import lease, mailbox, transcript
from worker import process


def without_lease():
    """Each slot gets a lease of its own, so none excludes another."""
    lease.lease_key = lambda address: f"slot:{os.getpid()}:{threading.get_ident()}"
    lease.Leases.renew = lambda *_: None


def without_dedupe():
    record = transcript.record
    transcript.recorded_ids = lambda *_: set()
    transcript.record = lambda connection, conversation, message, at: record(
        connection, conversation, replace(message, id=f"{message.id} {at} {time.time_ns()}"), at
    )


def without_sweeper():
    mailbox.Mailboxes.sweep = process.wake_due_rows = lambda *_: None


if __name__ == "__main__":
    globals()[f"without_{sys.argv.pop(1)}"]()
    main()
