"""A mailbox in Redis for each conversation, and the RQ jobs that call a worker to it."""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import chain
from typing import Any, Self

from redis import Redis
from rq import Queue
from rq.job import Job, JobStatus
from rq.serializers import JSONSerializer

from teranga.domain.delivery import Receipt
from teranga.domain.messages import CHORE_CHANNEL, Address, Inbound
from teranga.store.redis_client import script

QUEUE_NAME = "teranga"
RECEIPTS = Address(CHORE_CHANNEL, "receipts")

DUE, AGAIN, PLACES, ISSUED, TRIES = (
    f"teranga:{name}" for name in ("due", "again", "places", "issued", "tries")
)
# A job that has left the queue and not taken its lease within this time is presumed lost.
GRACE_MS = 3000
JOB_EXPIRY_SECONDS = 3600


def mail_key(address: Address) -> str:
    return f"teranga:mail:{address.key}"


def lease_key(address: Address) -> str:
    return f"teranga:lease:{address.key}"


@dataclass(frozen=True)
class Letter:
    """One entry of a mailbox. It is removed by `raw`, which no other entry shares."""

    raw: bytes
    arrived_at: float
    body: dict[str, Any]

    @classmethod
    def parse(cls, raw: bytes) -> Self:
        arrived_ms, _, envelope = raw.partition(b"|")
        return cls(raw, int(arrived_ms) / 1000, json.loads(envelope)["body"])

    def as_restored(self) -> bytes:
        """Return a message's entry with `Inbound.restored` set."""
        arrived_ms, _, envelope = self.raw.partition(b"|")
        flagged = json.loads(envelope) | {"body": self.body | {"restored": True}}
        return arrived_ms + b"|" + json.dumps(flagged).encode()


class Mailboxes:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self.queue = Queue(QUEUE_NAME, connection=redis, serializer=JSONSerializer)
        self._post = script(redis, "post")
        self._sweep = script(redis, "sweep")

    def post(self, messages: Iterable[Inbound] = (), receipts: Iterable[Receipt] = ()) -> None:
        """Once this returns, all are as durable as Redis is, and a worker will come."""
        mail: dict[Address, list[dict[str, Any]]] = defaultdict(list)
        for message in messages:
            mail[message.address].append(asdict(message))
        for receipt in receipts:
            mail[RECEIPTS].append(asdict(receipt))
        self._deposit(mail)

    def wake(self, *addresses: Address) -> None:
        self._deposit({address: [] for address in addresses})

    def sweep(self) -> None:
        """Wake each conversation whose time has come, whose job was lost or whose holder died."""
        due = self._sweep(keys=[DUE, PLACES, ISSUED, self.queue.key], args=[GRACE_MS, 500])
        self.wake(*(Address.from_key(key.decode()) for key in due))

    def pending(self, address: Address) -> int:
        return self.redis.llen(mail_key(address))

    def peek(self, address: Address, limit: int) -> list[Letter]:
        entries: list[Any] = self.redis.lrange(mail_key(address), 0, limit - 1)
        return [Letter.parse(raw) for raw in entries]

    def remove(self, address: Address, letters: Sequence[Letter]) -> None:
        """Forget letters whose content is committed. Safe even once the lease is lost."""
        with self.redis.pipeline() as pipeline:
            for letter in letters:
                pipeline.lrem(mail_key(address), 1, letter.raw.decode())
            pipeline.hdel(TRIES, address.key)
            pipeline.execute()

    def addresses(self) -> Iterator[Address]:
        """Those with waiting letters."""
        prefix = mail_key(Address("", "")).removesuffix(":")
        for key in set(self.redis.scan_iter(f"{prefix}*", count=1000)):
            yield Address.from_key(key.decode().removeprefix(prefix))

    def letters(self, address: Address) -> list[Letter]:
        return self.peek(address, 0)  # Redis reads the index -1 as the last

    def put_back(
        self, address: Address, letters: Sequence[Letter], *, in_doubt: bool = True
    ) -> int:
        """Add those of the letters that are not here, ahead of what has come since.

        Each keeps its time of arrival. Messages `in_doubt` may have been answered elsewhere, and
        are flagged as restored. Return how many were.
        """
        present = {letter.raw for letter in self.letters(address)}
        flagged = in_doubt and address.channel != CHORE_CHANNEL
        left = (x.as_restored() if flagged else x.raw for x in letters if x.raw not in present)
        if missing := [raw for raw in left if raw not in present]:
            self.redis.lpush(mail_key(address), *reversed(missing))
        self.wake(address)
        return len(missing) if flagged else 0

    def withdraw_jobs(self, address: Address) -> None:
        """A job names its conversation. One that was needed is made again by the sweeper."""
        for job in Job.fetch_many(self.queue.job_ids, self.redis, serializer=JSONSerializer):
            if job and list(job.args) == [address.key] and self.queue.remove(job):
                self.redis.delete(job.key)

    def _deposit(self, mail: Mapping[Address, Sequence[dict[str, Any]]]) -> None:
        for address, bodies in mail.items():
            # RQ builds the job and the script enqueues it, since only the script can tell,
            # atomically, whether one is needed.
            job = self.queue.create_job(
                "worker.jobs.attend",
                args=(address.key,),
                description="attend",
                status=JobStatus.QUEUED,
                result_ttl=0,
                failure_ttl=60,
            )
            job.enqueued_at = datetime.now(UTC)
            fields = list(chain.from_iterable(job.to_dict(include_meta=False).items()))
            letters = [json.dumps({"letter": uuid.uuid4().hex, "body": body}) for body in bodies]
            keys = [mail_key(address), lease_key(address), DUE, AGAIN, PLACES, ISSUED]
            self._post(
                keys=[*keys, self.queue.key, job.key],
                args=[
                    address.key,
                    GRACE_MS,
                    job.id,
                    JOB_EXPIRY_SECONDS,
                    len(fields),
                    *fields,
                    *letters,
                ],
            )
