"""`teranga forget`."""

from dataclasses import dataclass

from teranga.app.errors import CommandError
from teranga.app.parts import Parts
from teranga.app.processes.stack import is_embedded
from teranga.care import safety_copies
from teranga.care.erasure import forget
from teranga.care.export import UnknownCustomerError
from teranga.care.scrubbing import scrub_redis, scrub_sqlite
from teranga.cli.care.session import caring, report, require_install
from teranga.domain.messages import Address
from teranga.store.database import SqliteDatabase


@dataclass(frozen=True)
class Forgotten:
    erased: dict[str, int]
    # Where their words may still be.
    beyond_reach: list[str]


def forget_customer(parts: Parts, address: Address) -> Forgotten:
    require_install(parts)
    beyond_reach = ["earlier backups"]
    with caring(parts):
        erased = forget(address, parts.database, parts.mailboxes, report)
        copies = safety_copies.disown(address, parts.data_dir, parts.database)
        beyond_reach += [f"the safety copy {path}" for path in copies]
        # Even for an unknown customer, so that running it again ends an interrupted erasure.
        report("Rewriting the files…")
        if isinstance(parts.database, SqliteDatabase):
            scrub_sqlite(parts.database, report)
        else:
            beyond_reach.append("PostgreSQL's dead rows and log")
        rewritten = scrub_redis(parts.redis, report)
        if not is_embedded(parts):
            beyond_reach.append("Redis's snapshots and replicas" if rewritten else "Redis's files")
        elif not rewritten:
            raise CommandError("Redis did not rewrite its file: free some disk, and run this again")
        else:
            _remove_abandoned_rewrites(parts)
        if not (erased or copies):
            raise UnknownCustomerError
    return Forgotten(erased, beyond_reach)


def _remove_abandoned_rewrites(parts: Parts) -> None:
    """A Redis that is killed while it rewrites its file leaves the draft behind."""
    drafts = list((parts.data_dir / "redis").glob("temp-*"))
    if not parts.redis.info("persistence")["aof_rewrite_in_progress"]:
        for draft in drafts:
            draft.unlink(missing_ok=True)
